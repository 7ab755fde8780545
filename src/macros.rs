//! The macros that every layer uses.

/// A query and its parameters.
#[macro_export]
macro_rules! sql {
    ($text:expr $(, $param:expr)* $(,)?) => {
        $crate::store::Sql { text: std::borrow::Cow::Borrowed($text), params: $crate::params![$($param),*] }
    };
}

#[macro_export]
macro_rules! params {
    ($($param:expr),*) => {
        vec![$($crate::store::Param::value(Some(&$param))),*]
    };
}

/// A message from `locales/` and its arguments.
macro_rules! msg {
    ($key:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::locale::Msg { key: $key, args: vec![$((stringify!($name), $value.into())),*] }
    };
}

/// Returns an error that the person, or the model acting for them, can put right.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err(msg!($($message)*).into())
    };
}

/// An enum that is stored, serialised and selected in `locales/` by its snake-case name.
macro_rules! text_enum {
    ($(#[$meta:meta])* pub enum $name:ident { $($variants:tt)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[derive(strum::IntoStaticStr, sqlx::Type)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        #[sqlx(type_name = "text", rename_all = "snake_case")]
        $(#[$meta])*
        pub enum $name { $($variants)* }

        impl $name {
            pub fn as_str(self) -> &'static str {
                self.into()
            }
        }

        impl $crate::store::Param for $name {
            fn value(this: Option<&Self>) -> $crate::store::Value {
                $crate::store::Value::Text(this.map(|value| value.as_str().into()))
            }
        }

        impl From<$name> for $crate::locale::Arg {
            fn from(value: $name) -> Self {
                Self::Raw(value.as_str().into())
            }
        }
    };
}

/// The condition that a row's agent is deployed. One whose container does not exist is in no number.
macro_rules! deployed {
    () => {
        "agent_id NOT IN (SELECT id FROM agents WHERE container = 'missing')"
    };
}

/// A regular expression, compiled when it is first used.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).expect("a valid pattern"));
        &*PATTERN
    }};
}
