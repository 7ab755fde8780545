//! Provider fields that must come back unchanged: thinking blocks, signatures and reasoning details.

use genai::chat::{ContentPart, CustomPart, StreamEnd};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Echo {
    /// They mean nothing to another model.
    model: String,
    /// For a provider that binds them to everything said before: the digest of that.
    prefix: Option<String>,
    parts: Vec<Part>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Part {
    Signature(String),
    Reasoning(String),
    Block(Value),
}

impl Echo {
    pub(super) fn capture(model: &str, prefix: Option<String>, end: &StreamEnd, details: Vec<Value>) -> Option<Echo> {
        let keep = |part: &ContentPart| match part {
            ContentPart::ThoughtSignature(signature) => Some(Part::Signature(signature.clone())),
            ContentPart::ReasoningContent(text) => Some(Part::Reasoning(text.clone())),
            ContentPart::Custom(custom) => Some(Part::Block(custom.data.clone())),
            _ => None,
        };
        let mut parts: Vec<Part> = end.captured_content.iter().flat_map(|all| all.parts()).filter_map(keep).collect();
        parts.extend(details.into_iter().map(Part::Block));
        if parts.is_empty() {
            parts.extend(end.captured_reasoning_content.clone().map(Part::Reasoning));
        }
        (!parts.is_empty()).then(|| Echo { model: model.into(), prefix, parts })
    }

    /// Nothing when the provider would refuse them as another conversation's.
    pub(super) fn replay(&self, model: &genai::ModelIden, prefix: &Option<String>) -> Vec<ContentPart> {
        let part = |part: &Part| match part {
            Part::Signature(signature) => ContentPart::ThoughtSignature(signature.clone()),
            Part::Reasoning(text) => ContentPart::ReasoningContent(text.clone()),
            Part::Block(data) => CustomPart { model_iden: Some(model.clone()), data: data.clone() }.into(),
        };
        let fits = *self.model == *model.model_name && self.prefix == *prefix;
        self.parts.iter().filter(|_| fits).map(part).collect()
    }
}

/// Gathers OpenRouter's `reasoning_details` from a streamed frame, which genai passes over.
pub(super) fn gather_details(details: &mut Vec<Value>, frame: &str) {
    let frame: Value = serde_json::from_str(frame).unwrap_or_default();
    for piece in frame["choices"][0]["delta"]["reasoning_details"].as_array().into_iter().flatten() {
        let continues = |last: &&mut Value| {
            last["type"] == piece["type"] && last["index"] == piece["index"] && piece["data"].is_null()
        };
        let (Some(Value::Object(last)), Some(fields)) = (details.last_mut().filter(continues), piece.as_object())
        else {
            details.push(piece.clone());
            continue;
        };
        for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            match (name.as_str(), last.get_mut(name), value) {
                ("text" | "summary", Some(Value::String(text)), Value::String(more)) => text.push_str(more),
                _ => drop(last.insert(name.clone(), value.clone())),
            }
        }
    }
}
