//! The one matrix product that a network needs, compiled for the best instructions found at run time.
//!
//! The order of the sums is fixed, so every processor gives the same bits.

use pulp::Simd;

/// Rows are a whole number of these long.
pub(super) const LANES: usize = 16;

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

/// Runs `work`, compiled for the widest vectors that this processor has. Only what is inlined into it gains.
#[inline(always)]
pub(super) fn vectorized(work: impl FnOnce()) {
    pulp::Arch::new().dispatch(work);
}

/// Goes through a row one vector at a time. Left alone, the compiler would vectorise a long row's loop
/// across its vectors instead, with gathers that are several times slower.
#[inline(always)]
pub(super) fn each_vector(length: usize, mut work: impl FnMut(usize)) {
    for vector in 0..length / LANES {
        work(vector);
        std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
    }
}

#[inline(always)]
pub(super) fn add_scaled(sums: &mut [f32], scale: f32, row: &[f32]) {
    each_vector(
        row.len(),
        #[inline(always)]
        |vector| {
            let (sums, row) =
                (&mut sums.as_chunks_mut::<LANES>().0[vector], row.as_chunks::<LANES>().0[vector]);
            *sums = std::array::from_fn(|lane| scale.mul_add(row[lane], sums[lane]));
        },
    );
}

/// Where a product's sums start, and what becomes of them.
#[derive(Clone, Copy, Default)]
pub(super) struct Finish<'a> {
    /// One row, which is added to every row. If it is empty, the sums start from 0.
    pub biases: &'a [f32],
    /// Whether sums below 0 become 0.
    pub rectifies: bool,
}

/// out = a b, where `out` and `b` have rows of `width`.
pub(super) fn product(out: &mut [f32], a: &[f32], strides: Strides, b: &[f32], width: usize, finish: Finish) {
    pulp::Arch::new().dispatch(Product { out, a, strides, b, width, finish });
}

struct Product<'a> {
    out: &'a mut [f32],
    a: &'a [f32],
    strides: Strides,
    b: &'a [f32],
    width: usize,
    finish: Finish<'a>,
}

impl pulp::WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let (mut row, rows) = (0, self.out.len() / self.width);
        let is_wide = (self.width / S::F32_LANES).is_multiple_of(4);
        // As many sums at once as stay in registers.
        while row < rows {
            row += match (rows - row, S::REGISTER_COUNT) {
                (4.., 32..) if is_wide => self.block::<S, 4, 4>(simd, row),
                (8.., 32..) => self.block::<S, 8, 1>(simd, row),
                (4.., ..32) if S::F32_LANES < LANES => self.block::<S, 4, 2>(simd, row),
                (4.., _) => self.block::<S, 4, 1>(simd, row),
                _ if is_wide => self.block::<S, 1, 4>(simd, row),
                _ => self.block::<S, 1, 1>(simd, row),
            };
        }
    }
}

impl Product<'_> {
    /// Fills `R` rows from this one on, `V` vectors at a time.
    #[inline(always)]
    fn block<S: Simd, const R: usize, const V: usize>(&mut self, simd: S, first: usize) -> usize {
        let (strides, a, parts) =
            (self.strides, &self.a[first * self.strides.0..], self.width / S::F32_LANES / V);
        let out = S::as_mut_simd_f32s(&mut self.out[first * self.width..]).0.as_chunks_mut::<V>().0;
        let (b, biases) = (
            S::as_simd_f32s(self.b).0.as_chunks::<V>().0,
            S::as_simd_f32s(self.finish.biases).0.as_chunks::<V>().0,
        );
        let zero = simd.splat_f32s(0.0);
        for part in 0..parts {
            let mut sums = [biases.get(part).copied().unwrap_or([zero; V]); R];
            let columns = b.chunks_exact(parts).map(|b| &b[part]);
            // Slices of a known length spare the inner loops their bounds checks.
            if strides.1 == 1 {
                let depth = columns.len();
                let rows: [&[f32]; R] = std::array::from_fn(|row| &a[row * strides.0..][..depth]);
                for (depth, b) in (0..depth).zip(columns) {
                    accumulate(simd, &mut sums, |row| rows[row][depth], b);
                }
            } else {
                for (depth, b) in columns.enumerate() {
                    let column = &a[depth * strides.1..][..R];
                    accumulate(simd, &mut sums, |row| column[row], b);
                }
            }
            for (row, sums) in sums.into_iter().enumerate() {
                for (out, sum) in out[row * parts + part].iter_mut().zip(sums) {
                    *out = if self.finish.rectifies { simd.max_f32s(sum, zero) } else { sum };
                }
            }
        }
        R
    }
}

#[inline(always)]
fn accumulate<S: Simd, const R: usize, const V: usize>(
    simd: S,
    sums: &mut [[S::f32s; V]; R],
    a: impl Fn(usize) -> f32,
    b: &[S::f32s; V],
) {
    for (row, sums) in sums.iter_mut().enumerate() {
        let a = simd.splat_f32s(a(row));
        for (sum, &b) in sums.iter_mut().zip(b) {
            *sum = simd.mul_add_f32s(a, b, *sum);
        }
    }
}

/// Writes the columns of a matrix with rows of `width` as rows. Both its sides are multiples of 4.
pub(super) fn transpose(matrix: &[f32], width: usize, out: &mut Vec<f32>) {
    let height = matrix.len() / width;
    out.resize(matrix.len(), 0.0);
    for (down, rows) in matrix.chunks_exact(4 * width).enumerate() {
        let rows = rows.as_chunks::<4>().0;
        for (across, columns) in out.chunks_exact_mut(4 * height).enumerate() {
            let square =
                wide::f32x4::transpose(std::array::from_fn(|row| rows[row * width / 4 + across].into()));
            for (index, column) in square.into_iter().enumerate() {
                columns.as_chunks_mut::<4>().0[index * height / 4 + down] = column.to_array();
            }
        }
    }
}
