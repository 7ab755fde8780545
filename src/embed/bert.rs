//! The embedding model's forward pass: XLM-RoBERTa, then the mean of its tokens.
//!
//! Two thirds of the weights are the table of words. It stays in the mapped file, and only the rows
//! of the words in a text are read. The rest are held at eight bits, since reading them is what a
//! search waits for.

use std::{f32::consts::SQRT_2, path::Path};

use anyhow::Result;

use super::{
    Vocabulary,
    matrix::{ByteMatrix, dot},
    weights::WeightsFile,
};

const LAYERS: usize = 12;
const WIDTH: usize = 768;
const HEAD_WIDTH: usize = 64;
/// The first two positions stand for padding.
const FIRST_POSITION: usize = 2;
const NORM_EPSILON: f32 = 1e-5;

/// A row of numbers for each token.
type State = Vec<Vec<f32>>;

/// The embedding model, loaded.
pub struct Bert {
    vocabulary: Vocabulary,
    file: WeightsFile,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Bert {
    pub fn load(folder: &Path) -> Result<Bert> {
        let path = folder.join("model.safetensors");
        let file = WeightsFile::open(&path)?;
        let layer = |number| Layer::load(&file, &format!("encoder.layer.{number}"));
        Ok(Bert {
            vocabulary: Vocabulary::load(&folder.join("tokenizer.json"))?,
            norm: LayerNorm::load(&file, "embeddings")?,
            layers: (0..LAYERS).map(layer).collect::<Result<_>>()?,
            // A second map, so that the pages of what has been copied are let go.
            file: WeightsFile::open(&path)?,
        })
    }

    /// The embedding of a text's first 128 tokens.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let mut state = State::new();
        for (position, token) in (FIRST_POSITION..).zip(self.vocabulary.encode(text)) {
            let row = |table: &str, number| {
                let name = format!("embeddings.{table}_embeddings.weight");
                self.file.row(&name, number)
            };
            let mut token = row("word", token as usize)?;
            add(&mut token, &row("position", position)?);
            add(&mut token, &row("token_type", 0)?);
            self.norm.apply(&mut token);
            state.push(token);
        }
        for layer in &self.layers {
            state = layer.forward(&state);
        }
        let mean =
            |column: usize| state.iter().map(|row| row[column]).sum::<f32>() / state.len() as f32;
        Ok((0..WIDTH).map(mean).collect())
    }
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attended: LayerOutput,
    widen: Linear,
    narrow: LayerOutput,
}

impl Layer {
    fn load(file: &WeightsFile, name: &str) -> Result<Layer> {
        let linear = |part: &str| Linear::load(file, &format!("{name}.{part}"));
        Ok(Layer {
            query: linear("attention.self.query")?,
            key: linear("attention.self.key")?,
            value: linear("attention.self.value")?,
            attended: LayerOutput::load(file, &format!("{name}.attention.output"))?,
            widen: linear("intermediate.dense")?,
            narrow: LayerOutput::load(file, &format!("{name}.output"))?,
        })
    }

    fn forward(&self, state: &State) -> State {
        let state = self.attended.forward(&self.attend(state), state);
        let mut wide = self.widen.forward(&state);
        for value in wide.iter_mut().flatten() {
            *value = gelu(*value);
        }
        self.narrow.forward(&wide, &state)
    }

    /// What each token sees of all of them, head by head.
    fn attend(&self, state: &State) -> State {
        let queries = self.query.forward(state);
        let keys = self.key.forward(state);
        let values = self.value.forward(state);
        let column = |number: usize| values.iter().map(|row| row[number]).collect();
        let columns: Vec<Vec<f32>> = (0..WIDTH).map(column).collect();
        let see = |query: &Vec<f32>| {
            let mut seen = Vec::with_capacity(WIDTH);
            for start in (0..WIDTH).step_by(HEAD_WIDTH) {
                let head = start..start + HEAD_WIDTH;
                let score = |key: &Vec<f32>| {
                    dot(&query[head.clone()], &key[head.clone()]) / (HEAD_WIDTH as f32).sqrt()
                };
                let shares = softmax(keys.iter().map(score).collect());
                seen.extend(columns[head].iter().map(|column| dot(&shares, column)));
            }
            seen
        };
        queries.iter().map(see).collect()
    }
}

/// The end of each half of a layer: a projection, added to that half's input and normalized.
struct LayerOutput {
    dense: Linear,
    norm: LayerNorm,
}

impl LayerOutput {
    fn load(file: &WeightsFile, name: &str) -> Result<LayerOutput> {
        Ok(LayerOutput {
            dense: Linear::load(file, &format!("{name}.dense"))?,
            norm: LayerNorm::load(file, name)?,
        })
    }

    fn forward(&self, state: &State, input: &State) -> State {
        let mut output = self.dense.forward(state);
        for (row, input) in output.iter_mut().zip(input) {
            add(row, input);
            self.norm.apply(row);
        }
        output
    }
}

struct Linear {
    weights: ByteMatrix,
    bias: Vec<f32>,
}

impl Linear {
    fn load(file: &WeightsFile, name: &str) -> Result<Linear> {
        let bias = file.tensor(&format!("{name}.bias"))?;
        let weights = file.tensor(&format!("{name}.weight"))?;
        let rows = weights.chunks(weights.len() / bias.len());
        Ok(Linear {
            weights: ByteMatrix::of(rows),
            bias,
        })
    }

    fn forward(&self, state: &State) -> State {
        let input = ByteMatrix::of(state.iter().map(Vec::as_slice));
        let mut output = input.times_transposed(&self.weights);
        for row in &mut output {
            add(row, &self.bias);
        }
        output
    }
}

struct LayerNorm {
    scale: Vec<f32>,
    shift: Vec<f32>,
}

impl LayerNorm {
    fn load(file: &WeightsFile, name: &str) -> Result<LayerNorm> {
        Ok(LayerNorm {
            scale: file.tensor(&format!("{name}.LayerNorm.weight"))?,
            shift: file.tensor(&format!("{name}.LayerNorm.bias"))?,
        })
    }

    fn apply(&self, row: &mut [f32]) {
        let mean = row.iter().sum::<f32>() / WIDTH as f32;
        let squares = row.iter().map(|value| (value - mean).powi(2));
        let deviation = (squares.sum::<f32>() / WIDTH as f32 + NORM_EPSILON).sqrt();
        for ((value, scale), shift) in row.iter_mut().zip(&self.scale).zip(&self.shift) {
            *value = (*value - mean) / deviation * scale + shift;
        }
    }
}

fn add(row: &mut [f32], other: &[f32]) {
    for (value, other) in row.iter_mut().zip(other) {
        *value += other;
    }
}

fn gelu(value: f32) -> f32 {
    value * (1.0 + libm::erff(value / SQRT_2)) / 2.0
}

fn softmax(scores: Vec<f32>) -> Vec<f32> {
    let largest = scores.iter().copied().fold(f32::MIN, f32::max);
    let powers: Vec<f32> = scores.iter().map(|score| (score - largest).exp()).collect();
    let sum: f32 = powers.iter().sum();
    powers.iter().map(|power| power / sum).collect()
}
