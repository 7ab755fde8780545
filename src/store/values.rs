//! How Rust values become query parameters and come back from columns, alike on both databases.

use chrono_tz::Tz;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::{Database, Decode, Type, error::BoxDynError};

use crate::clock::Moment;

/// A parameter. A null keeps its type, which PostgreSQL needs.
pub enum Value {
    Int(Option<i64>),
    Text(Option<String>),
    Flag(Option<bool>),
}

pub trait Param {
    fn value(this: Option<&Self>) -> Value;
}

macro_rules! plain_params {
    ($($source:ty => $kind:ident($convert:expr)),* $(,)?) => {$(
        impl Param for $source {
            fn value(this: Option<&Self>) -> Value {
                Value::$kind(this.map($convert))
            }
        }
    )*};
}

// PostgreSQL cannot store NUL in text.
plain_params! {
    i64 => Int(|number| *number),
    Moment => Int(|moment| moment.0),
    bool => Flag(|flag| *flag),
    str => Text(|text| text.replace('\0', "")),
    String => Text(|text| text.replace('\0', "")),
    Tz => Text(|zone| zone.name().to_owned()),
}

impl<T: Param + ?Sized> Param for &T {
    fn value(this: Option<&Self>) -> Value {
        T::value(this.copied())
    }
}

impl<T: Param> Param for Option<T> {
    fn value(this: Option<&Self>) -> Value {
        T::value(this.and_then(Option::as_ref))
    }
}

/// A value kept as JSON in a text column.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(transparent)]
pub struct Json<T>(pub T);

impl<T: Serialize> Param for Json<T> {
    fn value(this: Option<&Self>) -> Value {
        Value::Text(this.map(|json| serde_json::to_string(&json.0).expect("stored values are plain data")))
    }
}

impl<T> std::ops::Deref for Json<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T, D: Database> Type<D> for Json<T>
where
    String: Type<D>,
{
    fn type_info() -> D::TypeInfo {
        String::type_info()
    }
}

impl<'r, T: DeserializeOwned, D: Database> Decode<'r, D> for Json<T>
where
    &'r str: Decode<'r, D>,
{
    fn decode(value: D::ValueRef<'r>) -> Result<Self, BoxDynError> {
        Ok(Json(serde_json::from_str(<&str>::decode(value)?)?))
    }
}

/// A text column on its way to a type with `FromStr`, for `#[sqlx(try_from = "Parsed")]`.
#[derive(sqlx::Type)]
#[sqlx(transparent)]
pub struct Parsed(String);

impl TryFrom<Parsed> for Tz {
    type Error = chrono_tz::ParseError;
    fn try_from(text: Parsed) -> Result<Tz, Self::Error> {
        text.0.parse()
    }
}
