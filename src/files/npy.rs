//! NumPy's `.npz` files, and the arrays in them. Only plain numbers are read, so nothing is ever unpickled.

use std::io::{Cursor, Read};

use npyz::{DType, NpyFile, TypeChar};

use super::ImportOptions;
use super::arrays::{Array, from_arrays};
use super::fields::{Field, sort_fields};
use super::model::Model;
use crate::error::{Invalid, require};

fn damaged(error: impl std::fmt::Display) -> Invalid {
    Invalid(format!("this is not a whole NumPy file: {error}"))
}

/// Reads one `.npy` array of any kind of number.
pub(super) fn read_array(mut source: impl Read) -> Result<Array, Invalid> {
    // A plain array's header is short and flat. The parser is slow on any other.
    let mut opening = Vec::new();
    source.by_ref().take(256).read_to_end(&mut opening).map_err(damaged)?;
    let header = opening
        .get(10..)
        .and_then(|rest| rest.split_inclusive(|&byte| byte == b'\n').next())
        .unwrap_or_default();
    require!(opening.starts_with(b"\x93NUMPY"), "this is not a NumPy array");
    let is_flat = header.iter().filter(|byte| b"{([".contains(byte)).count() == 2;
    require!(
        opening.get(6) == Some(&1) && header.ends_with(b"\n") && is_flat,
        "it is not an array of plain numbers"
    );

    let file = NpyFile::new(Cursor::new(opening).chain(source)).map_err(damaged)?;
    require!(
        !file.uses_pickled_array(),
        "it holds pickled Python objects, which are never opened, since they can run code; save plain arrays, with `.toarray()` for a sparse one"
    );
    let [shape, strides] = [file.shape(), file.strides()]
        .map(|sizes| sizes.iter().map(|&size| size as usize).collect::<Vec<_>>());
    Array::check_size(shape.iter().fold(1, |all, &size| size.saturating_mul(all)))?;
    macro_rules! numbers {
        ($type:ty, $convert:expr) => {
            file.data::<$type>()
                .map_err(damaged)?
                .map(|number| number.map($convert))
                .collect::<Result<_, _>>()
        };
    }
    let DType::Plain(kind) = file.dtype() else {
        return Err(Invalid("it is not an array of plain numbers".to_owned()));
    };
    let numbers = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 8) => numbers!(f64, f64::from),
        (TypeChar::Float, 4) => numbers!(f32, f64::from),
        (TypeChar::Int, 8) => numbers!(i64, |number| number as f64),
        (TypeChar::Int, 4) => numbers!(i32, f64::from),
        (TypeChar::Int, 2) => numbers!(i16, f64::from),
        (TypeChar::Int, 1) => numbers!(i8, f64::from),
        (TypeChar::Uint, 1) => numbers!(u8, f64::from),
        (TypeChar::Bool, 1) => numbers!(bool, f64::from),
        _ => return Err(Invalid(format!("its type is `{kind}`; save it with `.astype(float)`"))),
    };
    Ok(Array { shape, strides, numbers: numbers.map_err(damaged)? })
}

/// A model that was saved with `np.savez(file, P=P, R=R)`.
pub(super) fn parse_npz(bytes: &[u8], options: &ImportOptions) -> Result<Model, Invalid> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let names: Vec<String> = (0..archive.len())
        .map(|index| {
            Ok(String::from_utf8_lossy(archive.by_index_raw(index).map_err(damaged)?.name_raw())
                .trim_end_matches(".npy")
                .to_owned())
        })
        .collect::<Result<_, Invalid>>()?;
    let (fields, remark) =
        sort_fields(names.iter().enumerate().map(|(index, name)| (name.as_str(), false, index)), options)?;
    let mut read = |index: usize| {
        read_array(archive.by_index(index).map_err(damaged)?).map_err(|error| error.at(&names[index]))
    };
    let (Some(&p), Some(&r)) = (fields.get(&Field::Transitions), fields.get(&Field::Rewards)) else {
        return Err(Invalid(
            "it needs the arrays `P` and `R`; save them with `np.savez(file, P=P, R=R)`".to_owned(),
        ));
    };
    let mut model = from_arrays(&read(p)?, &read(r)?)?;
    for (&field, &index) in
        fields.iter().filter(|(field, _)| !matches!(field, Field::Transitions | Field::Rewards))
    {
        let array = read(index)?;
        let value = if array.shape.is_empty() { array.numbers[0].into() } else { array.numbers.into() };
        field.apply(&value, &mut model).map_err(|error| error.at(&names[index]))?;
    }
    model.end_where_absorbed();
    model.remarks.extend(remark);
    Ok(model)
}
