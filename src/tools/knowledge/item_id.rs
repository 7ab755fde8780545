//! An item's id as a tool's argument.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::store::ids::ItemId;

/// An item's id. It is read as a number, or as a model may have copied it: `"12"`, `#12`, `kb:12` or its page's address.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(with = "i64", description = "")]
pub struct ItemIdArg(pub ItemId);

impl TryFrom<Value> for ItemIdArg {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<ItemIdArg, Self::Error> {
        let written = value.as_str().map_or(value.to_string(), String::from);
        let found =
            pattern!(r"^(?:#|kb:|https?://\S*/pages/)?([0-9]+)(?:#\S*)?$").captures(written.trim());
        found
            .and_then(|found| found[1].parse().ok())
            .map(|id| ItemIdArg(ItemId(id)))
            .ok_or("expected an id such as 12, which `find` gives for a name")
    }
}
