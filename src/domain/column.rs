//! How domain types are written in a column or in JSON.

/// An enum that has one snake-case name per variant, in the database, in JSON and on screen.
macro_rules! named_enum {
    ($(#[$meta:meta])* pub enum $name:ident { $($variants:tt)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[derive(strum::VariantArray)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, diesel::expression::AsExpression, diesel::deserialize::FromSqlRow)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        #[diesel(sql_type = diesel::sql_types::Text)]
        pub enum $name { $($variants)* }

        $crate::domain::column::column!(
            $name, Text, str, |value| <&'static str>::from(*value), String, |name| name.parse()
        );
    };
}

/// Stores a type as a plainer one, on both databases.
macro_rules! column {
    ($name:ty, $sql:ident, $written:ty, |$value:ident| $write:expr, $read:ty, |$stored:ident| $parse:expr) => {
        impl<DB: diesel::backend::Backend> diesel::serialize::ToSql<diesel::sql_types::$sql, DB> for $name
        where
            $written: diesel::serialize::ToSql<diesel::sql_types::$sql, DB>,
        {
            fn to_sql<'b>(&'b self, out: &mut diesel::serialize::Output<'b, '_, DB>) -> diesel::serialize::Result {
                let $value = self;
                <$written>::to_sql($write, out)
            }
        }

        impl<DB: diesel::backend::Backend> diesel::deserialize::FromSql<diesel::sql_types::$sql, DB> for $name
        where
            $read: diesel::deserialize::FromSql<diesel::sql_types::$sql, DB>,
        {
            fn from_sql(raw: DB::RawValue<'_>) -> diesel::deserialize::Result<Self> {
                let $stored = <$read>::from_sql(raw)?;
                Ok($parse?)
            }
        }
    };
}

/// The conversions to and from `String` that serde, schemars and diesel ask for, from `Display` and `FromStr`.
macro_rules! written_as_text {
    ($($name:ty),*) => {$(
        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }

        impl TryFrom<String> for $name {
            type Error = <Self as std::str::FromStr>::Err;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                text.parse()
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }
    )*};
}

pub(crate) use {column, named_enum, written_as_text};
