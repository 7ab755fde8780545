//! The model's weights, in a mapped safetensors file of 32-bit floats.

use std::{fs::File, path::Path};

use anyhow::{Context, Result};
use memmap2::Mmap;
use safetensors::{SafeTensors, tensor::Metadata};

/// The file begins with the length of its header.
const LENGTH_BYTES: usize = 8;

pub struct WeightsFile {
    map: Mmap,
    header: Metadata,
    /// Where the numbers begin.
    start: usize,
}

impl WeightsFile {
    pub fn open(path: &Path) -> Result<WeightsFile> {
        // SAFETY: the file is written once, under another name, and is never changed afterwards.
        let map = unsafe { Mmap::map(&File::open(path)?) }?;
        let (length, header) = SafeTensors::read_metadata(&map)?;
        Ok(WeightsFile {
            map,
            header,
            start: LENGTH_BYTES + length,
        })
    }

    /// All of a tensor's numbers, row after row.
    pub fn tensor(&self, name: &str) -> Result<Vec<f32>> {
        let (bytes, _) = self.find(name)?;
        Ok(floats(bytes))
    }

    pub fn row(&self, name: &str, number: usize) -> Result<Vec<f32>> {
        let (bytes, height) = self.find(name)?;
        let row = bytes.chunks(bytes.len() / height).nth(number);
        let row = row.with_context(|| format!("{name} has no row {number}"))?;
        Ok(floats(row))
    }

    /// A tensor's bytes, and how many rows it has.
    fn find(&self, name: &str) -> Result<(&[u8], usize)> {
        let info = self.header.info(name);
        let info = info.with_context(|| format!("the model has no {name}"))?;
        let (from, to) = info.data_offsets;
        Ok((&self.map[self.start..][from..to], info.shape[0]))
    }
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    let (numbers, _) = bytes.as_chunks();
    numbers.iter().copied().map(f32::from_le_bytes).collect()
}
