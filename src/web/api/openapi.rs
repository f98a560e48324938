//! The OpenAPI document. It is read off the handlers' own types, so it can't drift from them.

use actix_web::http::{Method, StatusCode};
use actix_web::web::{Data, Json, Path, Query};
use actix_web::{FromRequest, Handler, HttpResponse, Responder};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::{Body, Done};
use crate::actions::Actor;
use crate::domain::role::Role;
use crate::web::error::HttpResult;
use crate::web::route::{Access, Route};
use crate::web::upload::Uploaded;

type Operation = Map<String, Value>;
type Describe = fn(&mut Operation, &mut SchemaGenerator);

#[derive(Default)]
pub(super) struct Api {
    pub routes: Vec<Route>,
    about: Vec<(Role, &'static str, [Describe; 2])>,
}

impl Api {
    pub fn add<F, Args>(mut self, method: &Method, path: &str, role: Role, handler: F, summary: &'static str) -> Self
    where
        F: Handler<Args, Output: Responder + Described + 'static>,
        Args: FromRequest + Described + 'static,
    {
        self.routes.push(Route::new(method.clone(), &format!("/api/v1/{{workspace}}{path}"), Access::Token(role), handler));
        self.about.push((role, summary, [Args::describe, F::Output::describe]));
        self
    }

    pub fn document(&self) -> Value {
        let mut schemas =
            SchemaSettings::draft2020_12().with(|it| it.definitions_path = "/components/schemas".into()).into_generator();
        let mut paths = std::collections::BTreeMap::<_, Operation>::new();
        for (Route { method, path, .. }, (role, summary, parts)) in self.routes.iter().zip(&self.about) {
            let (method, words) = (method.as_str().to_lowercase(), path.split(['/', '.', '-']).skip(4));
            let mut operation = Operation::from_iter([
                (
                    "operationId".to_owned(),
                    words.fold(method.clone(), |id, word| id + "_" + word.trim_matches(['{', '}'])).into(),
                ),
                ("summary".to_owned(), json!(summary)),
                ("description".to_owned(), json!(format!("Lowest role: {role}."))),
            ]);
            parts.iter().for_each(|describe| describe(&mut operation, &mut schemas));
            let names = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
            let parameters =
                names.map(|name| json!({ "name": name, "in": "path", "required": true, "schema": { "type": "string" } }));
            paths.entry(path).or_default().extend([("parameters".to_owned(), parameters.collect()), (method, operation.into())]);
        }
        json!({
            "openapi": "3.1.0",
            "info": { "title": "Sotto's admin API", "version": env!("CARGO_PKG_VERSION") },
            "security": [{ "token": [] }],
            "paths": paths,
            "components": {
                "schemas": schemas.take_definitions(true),
                "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            },
        })
    }
}

/// What an argument or a result adds to its operation.
pub(super) trait Described {
    fn describe(_: &mut Operation, _: &mut SchemaGenerator) {}
}

impl Described for Actor {}
impl<T> Described for Data<T> {}
impl<T> Described for Path<T> {}

macro_rules! tuples {
    ($(($($each:ident)*))*) => {$(
        impl<$($each: Described),*> Described for ($($each,)*) {
            fn describe(operation: &mut Operation, schemas: &mut SchemaGenerator) {
                $($each::describe(operation, schemas);)*
            }
        }
    )*};
}
tuples!((A B) (A B C) (A B C D));

impl<T: JsonSchema> Described for Query<T> {
    fn describe(operation: &mut Operation, schemas: &mut SchemaGenerator) {
        let whole = T::json_schema(schemas);
        let is_required =
            |name: &str| whole.get("required").and_then(Value::as_array).is_some_and(|all| all.contains(&name.into()));
        let fields = whole.get("properties").and_then(Value::as_object).into_iter().flatten();
        let parameters =
            fields.map(|(name, schema)| json!({ "name": name, "in": "query", "required": is_required(name), "schema": schema }));
        operation.insert("parameters".to_owned(), parameters.collect());
    }
}

impl<T: JsonSchema> Described for Body<T> {
    fn describe(operation: &mut Operation, schemas: &mut SchemaGenerator) {
        operation.insert("requestBody".to_owned(), json!({ "required": true, "content": content::<T>(schemas) }));
    }
}

impl Described for Uploaded {
    fn describe(operation: &mut Operation, _: &mut SchemaGenerator) {
        operation.insert("requestBody".to_owned(), json!({ "required": true, "content": { "multipart/form-data": {} } }));
    }
}

impl<T: JsonSchema> Described for HttpResult<Json<T>> {
    fn describe(operation: &mut Operation, schemas: &mut SchemaGenerator) {
        answer(operation, "200", content::<T>(schemas));
    }
}

impl<T: JsonSchema> Described for HttpResult<(Json<T>, StatusCode)> {
    fn describe(operation: &mut Operation, schemas: &mut SchemaGenerator) {
        answer(operation, "201", content::<T>(schemas));
    }
}

impl Described for HttpResult<Done> {
    fn describe(operation: &mut Operation, _: &mut SchemaGenerator) {
        answer(operation, "204", json!({}));
    }
}

impl Described for HttpResult<HttpResponse> {
    fn describe(operation: &mut Operation, _: &mut SchemaGenerator) {
        answer(operation, "200", json!({ "*/*": {} }));
    }
}

fn content<T: JsonSchema>(schemas: &mut SchemaGenerator) -> Value {
    json!({ "application/json": { "schema": schemas.subschema_for::<T>() } })
}

fn answer(operation: &mut Operation, status: &str, content: Value) {
    let fields = json!({ "title": { "type": "string" }, "status": { "type": "integer" }, "detail": { "type": "string" } });
    let problem = json!({ "application/problem+json": { "schema": { "type": "object", "properties": fields } } });
    let responses = json!({
        status: { "description": "Done", "content": content },
        "default": { "description": "Refused, or failed", "content": problem },
    });
    operation.insert("responses".to_owned(), responses);
}
