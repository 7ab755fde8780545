//! Brings a schema that someone else wrote into the part of JSON Schema that every provider
//! accepts. The tool's own server still checks the arguments against the original.

use serde_json::{Map, Value, json};

use super::incoming::array;

const UNIONS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
/// References that lead to each other are followed no further than this.
const MAX_MERGES: usize = 64;

/// The schema as an object with a list of properties at the top, and no union there.
pub fn portable(original: Value) -> Value {
    let mut top = TopProperties::default();
    top.merge(&original, &original, true);
    let mut schema = json!({ "type": "object", "properties": top.properties });
    if !top.required.is_empty() {
        schema["required"] = top.required.into();
    }
    for kept in ["$defs", "definitions", "additionalProperties"] {
        if let Some(value) = original.get(kept) {
            schema[kept] = value.clone();
        }
    }
    complete(&mut schema);
    schema
}

/// The properties of all the alternatives at the top of a schema.
#[derive(Default)]
struct TopProperties {
    properties: Map<String, Value>,
    required: Vec<Value>,
    merges: usize,
}

impl TopProperties {
    /// What only one of several alternatives requires is left optional.
    fn merge(&mut self, schema: &Value, root: &Value, is_binding: bool) {
        self.merges += 1;
        if self.merges > MAX_MERGES {
            return;
        }
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            self.add(name, property);
        }
        let target = schema["$ref"]
            .as_str()
            .and_then(|reference| root.pointer(reference.strip_prefix('#')?));
        if let Some(target) = target {
            self.merge(target, root, is_binding);
        }
        for union in UNIONS {
            for branch in array(&schema[union]) {
                self.merge(branch, root, is_binding && union == "allOf");
            }
        }
        if !is_binding {
            return;
        }
        for name in array(&schema["required"]) {
            let is_listed = name
                .as_str()
                .is_some_and(|name| self.properties.contains_key(name));
            if is_listed && !self.required.contains(name) {
                self.required.push(name.clone());
            }
        }
    }

    /// A property that alternatives define differently may be either.
    fn add(&mut self, name: &str, property: &Value) {
        let known = self
            .properties
            .entry(name)
            .or_insert_with(|| property.clone());
        if known == property {
            return;
        }
        match known.get_mut("anyOf").and_then(Value::as_array_mut) {
            Some(choices) if choices.contains(property) => {}
            Some(choices) => choices.push(property.clone()),
            None => *known = json!({ "anyOf": [known, property] }),
        }
    }
}

/// Spells out what some providers cannot infer: that `true` is any value, and that an array has
/// items.
fn complete(schema: &mut Value) {
    if schema.is_boolean() {
        *schema = json!({});
    }
    let Some(fields) = schema.as_object_mut() else {
        return;
    };
    let is_array = fields
        .get("type")
        .is_some_and(|kind| kind == "array" || array(kind).contains(&json!("array")));
    if is_array {
        fields.entry("items").or_insert(json!({}));
    }
    for (keyword, value) in fields {
        match (keyword.as_str(), value) {
            ("properties" | "$defs" | "definitions", Value::Object(named)) => {
                named.values_mut().for_each(complete)
            }
            ("allOf" | "anyOf" | "oneOf", Value::Array(branches)) => {
                branches.iter_mut().for_each(complete)
            }
            ("items", items) => {
                // A list here is the old way to write a tuple.
                if items.is_array() {
                    *items = json!({ "anyOf": items.take() });
                }
                complete(items);
            }
            _ => {}
        }
    }
}
