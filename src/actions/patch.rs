//! Some fields of a value, to be laid over the stored one, so that leaving out a limit does not lift it.

use std::borrow::Cow;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Result;
use super::file::typed;
use crate::domain::problem::Problem;

#[derive(Deserialize)]
#[serde(transparent, bound = "")]
pub struct Patch<T> {
    fields: Map<String, Value>,
    #[serde(skip)]
    of: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> Patch<T> {
    pub fn whole(value: &T) -> Self {
        let fields = if let Ok(Value::Object(fields)) = serde_json::to_value(value) { fields } else { Map::new() };
        Self { fields, of: PhantomData }
    }

    pub(super) fn over(mut self, stored: &T) -> Result<T, Problem> {
        let mut fields = Self::whole(stored).fields;
        fields.append(&mut self.fields);
        typed(fields.into())
    }
}

impl<T: JsonSchema> JsonSchema for Patch<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}
