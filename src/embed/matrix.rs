//! Products of vectors and matrices, on the processor's vector instructions.

use simsimd::SpatialSimilarity;

/// How many numbers share a scale. A few of a token's are far larger than the rest, and would leave
/// a whole row few steps for those.
const BLOCK: usize = 256;

/// The dot product of two vectors of one length.
pub fn dot<T: SpatialSimilarity>(one: &[T], other: &[T]) -> f32 {
    T::dot(one, other).unwrap_or_default() as f32
}

/// The numbers as signed bytes, scaled to use them all, and what one step is worth.
pub fn to_bytes(floats: &[f32]) -> (impl Iterator<Item = i8>, f32) {
    let sizes = floats.iter().map(|float| float.abs());
    let step = sizes.fold(f32::MIN_POSITIVE, f32::max) / 127.0;
    let bytes = floats.iter().map(move |float| (float / step).round() as i8);
    (bytes, step)
}

/// A matrix with a byte for each number.
pub struct ByteMatrix {
    width: usize,
    bytes: Vec<i8>,
    /// What one step is worth, for each block.
    steps: Vec<f32>,
}

impl ByteMatrix {
    pub fn of<'a>(rows: impl ExactSizeIterator<Item = &'a [f32]>) -> ByteMatrix {
        let mut rows = rows.peekable();
        let width = rows.peek().map_or(BLOCK, |row| row.len());
        let mut matrix = ByteMatrix {
            width,
            bytes: Vec::with_capacity(rows.len() * width),
            steps: Vec::new(),
        };
        for block in rows.flat_map(|row| row.chunks(BLOCK)) {
            let (bytes, step) = to_bytes(block);
            matrix.bytes.extend(bytes);
            matrix.steps.push(step);
        }
        matrix
    }

    /// The product of each row with each of the other's, which are read only once.
    pub fn times_transposed(&self, other: &ByteMatrix) -> Vec<Vec<f32>> {
        let mut products = vec![Vec::with_capacity(other.rows().len()); self.rows().len()];
        for (other_bytes, other_steps) in other.rows() {
            for ((bytes, steps), products) in self.rows().zip(&mut products) {
                let mut sum = 0.0;
                for (number, (step, other_step)) in steps.iter().zip(other_steps).enumerate() {
                    let block = number * BLOCK..(number + 1) * BLOCK;
                    sum += dot(&bytes[block.clone()], &other_bytes[block]) * step * other_step;
                }
                products.push(sum);
            }
        }
        products
    }

    fn rows(&self) -> impl ExactSizeIterator<Item = (&[i8], &[f32])> {
        let steps = self.steps.chunks_exact(self.width / BLOCK);
        self.bytes.chunks_exact(self.width).zip(steps)
    }
}
