//! The one matrix product that a network needs, compiled for the best instructions found at run time.
//!
//! The order of the sums is fixed, so every processor gives the same bits.

/// Rows are a whole number of these long.
pub(super) const LANES: usize = 16;
/// This many rows of sums stay in registers at once.
const ROWS: usize = 4;

/// How far apart a matrix's rows and columns are.
#[derive(Clone, Copy)]
pub(super) struct Strides(usize, usize);

impl Strides {
    pub fn rows(length: usize) -> Self {
        Self(length, 1)
    }

    /// The transpose of a matrix with rows this long.
    pub fn columns(length: usize) -> Self {
        Self(1, length)
    }
}

/// out += a b, where `out` and `b` have rows of `width`.
pub(super) fn add_product(out: &mut [f32], a: &[f32], strides: Strides, b: &[f32], width: usize) {
    pulp::Arch::new().dispatch(Product { out, a, strides, b, width });
}

struct Product<'a> {
    out: &'a mut [f32],
    a: &'a [f32],
    strides: Strides,
    b: &'a [f32],
    width: usize,
}

impl pulp::WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        let Self { out, a, strides, b, width } = self;
        let whole = out.len() / width / ROWS * ROWS;
        for row in (0..whole).step_by(ROWS) {
            add_rows::<ROWS>(&mut out[row * width..], &a[row * strides.0..], strides, b, width);
        }
        for row in whole..out.len() / width {
            add_rows::<1>(&mut out[row * width..], &a[row * strides.0..], strides, b, width);
        }
    }
}

#[inline(always)]
fn add_rows<const R: usize>(out: &mut [f32], a: &[f32], strides: Strides, b: &[f32], width: usize) {
    let (out, b, vectors) = (out.as_chunks_mut::<LANES>().0, b.as_chunks::<LANES>().0, width / LANES);
    for vector in 0..vectors {
        let mut sums: [[f32; LANES]; R] = std::array::from_fn(|row| out[row * vectors + vector]);
        for (depth, b) in b.chunks_exact(vectors).enumerate() {
            let b = b[vector];
            for (row, sums) in sums.iter_mut().enumerate() {
                let a = a[row * strides.0 + depth * strides.1];
                for lane in 0..LANES {
                    sums[lane] = a.mul_add(b[lane], sums[lane]);
                }
            }
        }
        for (row, sums) in sums.into_iter().enumerate() {
            out[row * vectors + vector] = sums;
        }
    }
}
