//! Turns an argument type into a tool.

use std::sync::Arc;

use anyhow::Result;
use futures::future::BoxFuture;
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Caller;
use crate::{
    engine::{Call, ToolSpec},
    run::{Effect, Outcome},
    store::Tx,
};

/// A tool that works with no transaction open.
pub trait Perform: DeserializeOwned + JsonSchema + Send {
    fn perform(self, caller: Caller<'_>) -> impl Future<Output = Result<String>> + Send;
}

/// A tool that only writes to the database.
pub trait Record: DeserializeOwned + JsonSchema + Send {
    fn record(self, caller: Caller<'_>, tx: &mut Tx) -> impl Future<Output = Result<Outcome>> + Send;
}

type Offered = fn(&Caller) -> bool;

pub struct Tool {
    pub spec: Arc<ToolSpec>,
    pub effect: Effect,
    pub offered: Offered,
    /// The argument that the task line shows.
    pub subject: Option<&'static str>,
    pub handler: Handler,
}

pub enum Handler {
    Outside(for<'a> fn(Caller<'a>, &'a Call) -> BoxFuture<'a, Result<String>>),
    Inside(for<'a> fn(Caller<'a>, &'a mut Tx, &'a Call) -> BoxFuture<'a, Result<Outcome>>),
}

impl Tool {
    pub fn read<T: Perform>(name: &'static str, offered: Offered) -> Tool {
        let handler =
            Handler::Outside(|caller, call| Box::pin(async move { arguments::<T>(call)?.perform(caller).await }));
        Tool { spec: spec::<T>(name), effect: Effect::Read, offered, subject: None, handler }
    }

    pub fn act<T: Perform>(name: &'static str, offered: Offered) -> Tool {
        Tool { effect: Effect::Act, ..Tool::read::<T>(name, offered) }
    }

    pub fn record<T: Record>(name: &'static str, offered: Offered) -> Tool {
        let handler =
            Handler::Inside(|caller, tx, call| Box::pin(async move { arguments::<T>(call)?.record(caller, tx).await }));
        Tool { spec: spec::<T>(name), effect: Effect::Record, offered, subject: None, handler }
    }

    pub fn on(self, argument: &'static str) -> Tool {
        Tool { subject: Some(argument), ..self }
    }
}

fn arguments<T: DeserializeOwned>(call: &Call) -> Result<T> {
    let Value::Object(fields) = &call.arguments else {
        refuse!("tool-arguments", cause = "they are not a JSON object")
    };
    // Models write null for an argument that they mean to leave out.
    let given = fields.iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name.clone(), value.clone()));
    let parsed = serde_path_to_error::deserialize(Value::Object(given.collect()));
    Ok(parsed.map_err(|error| msg!("tool-arguments", cause = error.to_string().trim_start_matches(".: ")))?)
}

fn spec<T: JsonSchema>(name: &'static str) -> Arc<ToolSpec> {
    let settings =
        SchemaSettings::draft07().with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let mut schema = settings.with_transform(RecursiveTransform(plainer)).into_generator().into_root_schema_for::<T>();
    let description = schema.remove("description").and_then(|text| text.as_str().map(String::from)).unwrap_or_default();
    let schema = schema.to_value();
    let size = name.len() + description.len() + schema.to_string().len() + 80;
    Arc::new(ToolSpec { name, description, schema, size })
}

/// Leaves only what every provider accepts and a model needs.
fn plainer(schema: &mut Schema) {
    for noise in ["title", "format", "minimum", "default"] {
        schema.remove(noise);
    }
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.replace('\n', " ");
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some(kind) = schema.get("type").and_then(|kinds| kinds.get(0)).cloned() {
        schema.insert("type".into(), kind);
    }
}
