//! Every route is a row that says who may call it. That is checked before the request's body is read.

use actix_web::body::BoxBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::Method;
use actix_web::middleware::{Compress, Next, from_fn};
use actix_web::{FromRequest, Handler, Responder, web};

use super::{api, console};
use crate::domain::role::Role;

#[derive(Debug, Clone, Copy)]
pub(super) enum Access {
    /// The handler checks a signature or a token of its own, if any.
    Own,
    /// A token of the workspace that the path names.
    Token(Role),
    Page(Reader),
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Reader {
    Anyone,
    SignedIn,
    /// Of the workspace that the path names.
    Member(Role),
}

pub(super) struct Route {
    pub method: Method,
    pub path: String,
    pub service: actix_web::Route,
}

impl Route {
    pub fn new<F, Args>(method: Method, path: &str, access: Access, handler: F) -> Self
    where
        F: Handler<Args, Output: Responder + 'static>,
        Args: FromRequest + 'static,
    {
        let service = web::method(method.clone()).to(handler);
        let service = if matches!(access, Access::Own) { service } else { guarded(service, access) };
        Self { method, path: path.to_owned(), service }
    }

    pub fn get<F: Handler<Args, Output: Responder + 'static>, Args: FromRequest + 'static>(path: &str, handler: F) -> Self {
        Self::new(Method::GET, path, Access::Own, handler)
    }

    pub fn post<F: Handler<Args, Output: Responder + 'static>, Args: FromRequest + 'static>(path: &str, handler: F) -> Self {
        Self::new(Method::POST, path, Access::Own, handler)
    }

    pub fn compressed(self) -> Self {
        Self { service: self.service.wrap(Compress::default()), ..self }
    }
}

fn guarded(service: actix_web::Route, access: Access) -> actix_web::Route {
    service.wrap(from_fn(move |request, next| guard(access, request, next)))
}

async fn guard(access: Access, request: ServiceRequest, next: Next<BoxBody>) -> actix_web::Result<ServiceResponse> {
    match access {
        Access::Own => next.call(request).await,
        Access::Token(role) => match api::admit(request.request(), role).await {
            Ok(()) => next.call(request).await,
            Err(error) => Ok(request.error_response(error)),
        },
        Access::Page(reader) => console::serve(reader, request, next).await,
    }
}
