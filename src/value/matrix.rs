//! The one matrix product that a network needs, compiled for the best instructions found at run time.
//!
//! The order of the sums is fixed, so every processor gives the same bits.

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

/// Runs `work`, compiled for the widest vectors that this processor has, and tells it how many numbers
/// they hold. Only what is inlined into it gains.
#[inline(always)]
pub(super) fn vectorized(work: impl FnMut(usize)) {
    struct Work<F>(F);
    impl<F: FnMut(usize)> pulp::WithSimd for Work<F> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: pulp::Simd>(mut self, _: S) {
            self.0(S::F32_LANES)
        }
    }
    pulp::Arch::new().dispatch(Work(work));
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

/// out += a b, where `out` and `b` have rows of `width`.
pub(super) fn add_product(out: &mut [f32], a: &[f32], strides: Strides, b: &[f32], width: usize) {
    vectorized(
        #[inline(always)]
        |lanes| {
            let (mut row, rows) = (0, out.len() / width);
            // As many rows of sums at once as stay in registers.
            while row < rows {
                let (out, a) = (&mut out[row * width..], &a[row * strides.0..]);
                row += match rows - row {
                    8.. if lanes >= LANES => add_rows::<8>(out, a, strides, b, width),
                    4.. => add_rows::<4>(out, a, strides, b, width),
                    _ => add_rows::<1>(out, a, strides, b, width),
                };
            }
        },
    );
}

#[inline(always)]
fn add_rows<const R: usize>(out: &mut [f32], a: &[f32], strides: Strides, b: &[f32], width: usize) -> usize {
    let (out, b, vectors) = (out.as_chunks_mut::<LANES>().0, b.as_chunks::<LANES>().0, width / LANES);
    for vector in 0..vectors {
        let mut sums: [[f32; LANES]; R] = std::array::from_fn(|row| out[row * vectors + vector]);
        let columns = b.chunks_exact(vectors).map(|b| b[vector]);
        // Slices of a known length spare the inner loops their bounds checks.
        if strides.1 == 1 {
            let depth = columns.len();
            let rows: [&[f32]; R] = std::array::from_fn(|row| &a[row * strides.0..][..depth]);
            for (depth, b) in (0..depth).zip(columns) {
                accumulate(&mut sums, |row| rows[row][depth], b);
            }
        } else {
            for (depth, b) in columns.enumerate() {
                let column = &a[depth * strides.1..][..R];
                accumulate(&mut sums, |row| column[row], b);
            }
        }
        for (row, sums) in sums.into_iter().enumerate() {
            out[row * vectors + vector] = sums;
        }
    }
    R
}

#[inline(always)]
fn accumulate<const R: usize>(sums: &mut [[f32; LANES]; R], a: impl Fn(usize) -> f32, b: [f32; LANES]) {
    for (row, sums) in sums.iter_mut().enumerate() {
        let a = a(row);
        for lane in 0..LANES {
            sums[lane] = a.mul_add(b[lane], sums[lane]);
        }
    }
}
