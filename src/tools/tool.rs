//! Turns an argument type into a tool.

use std::sync::Arc;

use anyhow::Result;
use futures::future::BoxFuture;
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Caller;
use crate::{
    engine::{ToolCall, ToolSpec},
    run::{Exposure, ResumePolicy, ToolOutcome},
    store::Tx,
    wording::locale::Msg,
};

/// A tool that works with no transaction open.
pub trait Perform: DeserializeOwned + JsonSchema + Send {
    fn perform(self, caller: Caller<'_>) -> impl Future<Output = Result<String>> + Send;
}

/// A tool that only writes to the database.
pub trait Record: DeserializeOwned + JsonSchema + Send {
    fn record(
        self,
        caller: Caller<'_>,
        tx: &mut Tx,
    ) -> impl Future<Output = Result<ToolOutcome>> + Send;
}

type Offered = fn(&Caller) -> bool;

pub struct Tool {
    pub spec: Arc<ToolSpec>,
    pub effect: ResumePolicy,
    pub offered: Offered,
    /// The argument that the task line shows.
    pub subject: Option<&'static str>,
    pub handler: ToolHandler,
    pub risk: Risk,
    /// It starts or steers something that acts later.
    pub follows_up: bool,
    /// What a change would store.
    pub content: fn(&Value) -> ChangeContent<'_>,
    /// What its result shows the model.
    pub shows: fn(&Value) -> Exposure,
    /// Refuses wrong arguments, so that no person is asked about a call that cannot be made.
    pub check: fn(&ToolCall) -> Result<()>,
}

/// What the gate has to weigh in a call.
#[derive(Clone, Copy)]
pub enum Risk {
    Nothing,
    /// Its subject is an address, which could carry text out.
    Address,
    /// Where this holds, it changes what only a person's own words may.
    Change(fn(&Caller, &Value) -> bool),
    Command,
    /// It stands for what a coding engine asks to do.
    Engine,
}

/// All that a change says. One that only repeats the person needs no approval, whatever else is in
/// sight.
pub enum ChangeContent<'a> {
    Fact(&'a str),
    Reminder(&'a str),
    /// What a scheduled run is to do.
    Instruction(&'a str),
    /// The city of a time zone.
    City(&'a str),
    Address(&'a str),
    /// Its meaning is not in its text, as with a deletion.
    Unknown,
}

/// What a call that has succeeded leaves behind.
#[derive(Clone, Copy, PartialEq)]
pub enum Commitment {
    Change,
    /// A change that will act later: a trigger or a task.
    FollowUp,
}

pub enum ToolHandler {
    Outside(for<'a> fn(Caller<'a>, &'a ToolCall) -> BoxFuture<'a, Result<String>>),
    Inside(for<'a> fn(Caller<'a>, &'a mut Tx, &'a ToolCall) -> BoxFuture<'a, Result<ToolOutcome>>),
}

impl Tool {
    pub fn read<T: Perform>(name: &'static str, offered: Offered) -> Tool {
        let handler = ToolHandler::Outside(|caller, call| {
            Box::pin(async move { arguments::<T>(call)?.perform(caller).await })
        });
        Tool::new::<T>(name, ResumePolicy::Read, offered, handler)
    }

    pub fn act<T: Perform>(name: &'static str, offered: Offered) -> Tool {
        Tool {
            effect: ResumePolicy::Act,
            ..Tool::read::<T>(name, offered)
        }
    }

    pub fn record<T: Record>(name: &'static str, offered: Offered) -> Tool {
        let handler = ToolHandler::Inside(|caller, tx, call| {
            Box::pin(async move { arguments::<T>(call)?.record(caller, tx).await })
        });
        Tool::new::<T>(name, ResumePolicy::Record, offered, handler)
    }

    fn new<T: DeserializeOwned + JsonSchema>(
        name: &str,
        effect: ResumePolicy,
        offered: Offered,
        handler: ToolHandler,
    ) -> Tool {
        let shows = |_: &Value| Exposure::NONE;
        let check = |call: &ToolCall| arguments::<T>(call).map(drop);
        Tool {
            spec: spec::<T>(name),
            effect,
            offered,
            subject: None,
            handler,
            risk: Risk::Nothing,
            follows_up: false,
            content: |_| ChangeContent::Unknown,
            shows,
            check,
        }
    }

    pub fn at_stake(self, risk: Risk) -> Tool {
        Tool { risk, ..self }
    }

    pub fn storing(self, content: fn(&Value) -> ChangeContent<'_>) -> Tool {
        Tool { content, ..self }
    }

    pub fn following_up(self) -> Tool {
        Tool {
            follows_up: true,
            ..self
        }
    }

    pub fn showing(self, shows: fn(&Value) -> Exposure) -> Tool {
        Tool { shows, ..self }
    }

    pub fn on(self, argument: &'static str) -> Tool {
        Tool {
            subject: Some(argument),
            ..self
        }
    }
}

/// The refusal of a call to a tool that is not among those offered.
pub fn unknown<'a>(call: &ToolCall, offered: impl Iterator<Item = &'a Arc<ToolSpec>>) -> Msg {
    let names: Vec<&str> = offered.map(|spec| spec.name.as_str()).collect();
    msg!("tool-unknown", name = &call.name, names = names.join(", "))
}

pub fn fields(call: &ToolCall) -> Result<&Map<String, Value>> {
    Ok(call
        .arguments
        .as_object()
        .ok_or_else(|| msg!("tool-arguments", cause = "they are not a JSON object"))?)
}

pub fn arguments<T: DeserializeOwned>(call: &ToolCall) -> Result<T> {
    let fields = fields(call)?;
    // Models write null for an argument that they mean to leave out.
    let given = fields
        .iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (name.clone(), value.clone()));
    let parsed = serde_path_to_error::deserialize(Value::Object(given.collect()));
    Ok(parsed.map_err(|error| {
        msg!(
            "tool-arguments",
            cause = error.to_string().trim_start_matches(".: ")
        )
    })?)
}

pub fn spec<T: JsonSchema>(name: &str) -> Arc<ToolSpec> {
    let settings = SchemaSettings::draft07()
        .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let mut schema = settings
        .with_transform(RecursiveTransform(plainer))
        .into_generator()
        .into_root_schema_for::<T>();
    let description = schema
        .remove("description")
        .and_then(|text| text.as_str().map(String::from))
        .unwrap_or_default();
    ToolSpec::new(name.into(), description, schema.to_value())
}

/// Leaves only what every provider accepts and a model needs.
fn plainer(schema: &mut Schema) {
    for noise in ["title", "format", "minimum", "default"] {
        schema.remove(noise);
    }
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.replace('\n', " ");
    }
    if schema.get("description").is_some_and(|text| text == "") {
        schema.remove("description");
    }
    // Some providers refuse an object that does not list its properties.
    if schema.get("type").is_some_and(|kind| kind == "object") && schema.get("properties").is_none()
    {
        schema.insert("properties".into(), serde_json::json!({}));
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some(kind) = schema.get("type").and_then(|kinds| kinds.get(0)).cloned() {
        schema.insert("type".into(), kind);
    }
}
