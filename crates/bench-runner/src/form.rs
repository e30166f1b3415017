//! The browser form: a server for one user, on this machine only. `docs/form.md` lists its routes.

mod answer;
mod guard;

use std::net::TcpListener;
use std::sync::{Arc, PoisonError, RwLock};

use askama::Template;
use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, JsonRejection, QueryRejection};
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use serde::Deserialize;
use serde_json::{Value, json};

use self::answer::{Answer, Question};
use crate::error::{Error, Result};
use crate::input::{ReadOptions, Request, Source, load};
use crate::limits;
use crate::methods::Recipe;
use crate::store::ModelFile;
use crate::words::{counted, printable};

/// How a training file becomes a model.
pub struct Loader {
    pub recipe: Recipe,
    pub seed: u64,
}

/// The model that the form is built from.
#[derive(Template)]
#[template(path = "form.html")]
pub struct Shown {
    saved: ModelFile,
    pub warnings: Vec<String>,
}

impl Loader {
    pub fn load(&self, source: &Source, options: &ReadOptions) -> Result<Shown> {
        if ModelFile::is_in(source)? {
            return Ok(Shown { saved: ModelFile::read(source)?, warnings: Vec::new() });
        }
        let loaded = load(&Request::new(source, options))?;
        Ok(Shown { saved: ModelFile::train(&loaded, &self.recipe, self.seed)?, warnings: loaded.warnings })
    }
}

impl Shown {
    fn description(&self) -> String {
        let (saved, rows) = (&self.saved, self.saved.model.class_counts().iter().sum::<u32>());
        let has_cuts =
            (0..saved.model.schema().attributes().len()).any(|attribute| saved.model.cuts(attribute).is_some());
        format!(
            "{}{}, fitted to {}",
            saved.classifier,
            if has_cuts { format!(" on cuts by {}", saved.discretizer) } else { String::new() },
            counted(rows, "row")
        )
    }

    fn json(&self) -> Value {
        let schema = self.saved.model.schema();
        let attributes: Vec<Value> = schema
            .attributes()
            .iter()
            .map(|attribute| json!({"name": attribute.name(), "values": attribute.values()}))
            .collect();
        json!({"title": self.saved.title, "target": schema.target(), "classes": schema.classes(), "attributes": attributes, "warnings": self.warnings})
    }
}

struct Form {
    loader: Loader,
    shown: RwLock<Arc<Shown>>,
}

impl Form {
    fn shown(&self) -> Arc<Shown> {
        Arc::clone(&self.shown.read().unwrap_or_else(PoisonError::into_inner))
    }
}

/// A status, and its cause as `{"error": ...}`.
struct Refusal(StatusCode, String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(json!({"error": self.1}))).into_response()
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(
            if error.exit_status() == 2 { StatusCode::BAD_REQUEST } else { StatusCode::INTERNAL_SERVER_ERROR },
            error.to_string(),
        )
    }
}

/// Runs work that may take long off the thread that answers requests.
async fn aside<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T, Refusal> {
    Ok(tokio::task::spawn_blocking(work).await.map_err(Error::other)??)
}

async fn ask<T: Send + 'static>(
    form: &Form,
    question: Result<Json<Question>, JsonRejection>,
    render: fn(&Answer<'_>) -> Result<T>,
) -> Result<T, Refusal> {
    let (Json(question), shown) =
        (question.map_err(|rejection| Refusal(rejection.status(), rejection.body_text()))?, form.shown());
    aside(move || render(&Answer::new(&shown.saved, &question)?)).await
}

async fn page(State(form): State<Arc<Form>>) -> Result<Html<String>, Refusal> {
    Ok(Html(form.shown().render().map_err(Error::other)?))
}

async fn answer(
    State(form): State<Arc<Form>>,
    question: Result<Json<Question>, JsonRejection>,
) -> Result<Html<String>, Refusal> {
    ask(&form, question, |answer| answer.html()).await.map(Html)
}

async fn predict(
    State(form): State<Arc<Form>>,
    question: Result<Json<Question>, JsonRejection>,
) -> Result<Json<Value>, Refusal> {
    ask(&form, question, |answer| Ok(answer.json())).await.map(Json)
}

/// An upload's name, which only labels it, and the reading options by their config keys.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Upload {
    name: Option<String>,
    target: Option<String>,
    categorical: Option<String>,
    ignore: Option<String>,
    missing: Option<String>,
    not_missing: Option<String>,
    delimiter: Option<String>,
    decimal: Option<String>,
    encoding: Option<String>,
    sheet: Option<String>,
    no_header: Option<String>,
    header: Option<String>,
}

impl Upload {
    fn options(self) -> ReadOptions {
        let tokens = |list: Option<String>| list.iter().flat_map(|list| list.split(',')).map(str::to_owned).collect();
        let is_set = |flag: Option<String>| flag.is_some_and(|flag| flag != "false");
        ReadOptions {
            target: self.target,
            categorical: self.categorical.into_iter().collect(),
            ignore: self.ignore.into_iter().collect(),
            missing: tokens(self.missing),
            not_missing: tokens(self.not_missing),
            delimiter: self.delimiter,
            decimal: self.decimal,
            encoding: self.encoding,
            sheet: self.sheet,
            no_header: is_set(self.no_header),
            header: is_set(self.header),
        }
    }
}

async fn upload(
    State(form): State<Arc<Form>>,
    upload: Result<Query<Upload>, QueryRejection>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Json<Value>, Refusal> {
    let Query(upload) = upload.map_err(|rejection| Refusal(rejection.status(), rejection.body_text()))?;
    let bytes = body.map_err(|rejection| match rejection.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => Refusal(
            status,
            format!(
                "the file is larger than the limit of {} MiB; name it on the command line instead",
                limits::UPLOAD_BYTES >> 20
            ),
        ),
        status => Refusal(status, rejection.body_text()),
    })?;
    let source = Source::memory(&printable(upload.name.as_deref().unwrap_or("upload")), &bytes);
    let replace = move || {
        let shown = Arc::new(form.loader.load(&source, &upload.options())?);
        *form.shown.write().unwrap_or_else(PoisonError::into_inner) = Arc::clone(&shown);
        Ok(Json(shown.json()))
    };
    aside(replace).await
}

pub fn serve(listener: TcpListener, loader: Loader, shown: Shown) -> Result<()> {
    let port = listener.local_addr().map_err(Error::other)?.port();
    let asset =
        |kind: &'static str, text: &'static str| get(move || async move { ([(header::CONTENT_TYPE, kind)], text) });
    let routes = Router::new()
        .route("/", get(page))
        .route("/form.js", asset("text/javascript; charset=utf-8", include_str!("../assets/form.js")))
        .route(
            "/form.css",
            asset(
                "text/css; charset=utf-8",
                concat!(include_str!("../templates/shared.css"), include_str!("../assets/form.css")),
            ),
        )
        .route("/answer", post(answer))
        .route("/api/model", get(|State(form): State<Arc<Form>>| async move { Json(form.shown().json()) }))
        .route("/api/predict", post(predict))
        .route("/api/load", post(upload))
        .fallback(async || Refusal(StatusCode::NOT_FOUND, "there is no such route".to_owned()))
        .method_not_allowed_fallback(async || {
            Refusal(StatusCode::METHOD_NOT_ALLOWED, "the route takes another method".to_owned())
        })
        .layer(DefaultBodyLimit::max(limits::UPLOAD_BYTES))
        .layer(middleware::from_fn_with_state(port, guard::own_page_only))
        .with_state(Arc::new(Form { loader, shown: RwLock::new(Arc::new(shown)) }));
    let run = || {
        listener.set_nonblocking(true)?;
        tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?
            .block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await })
    };
    run().map_err(|cause| Error::other(format_args!("the form stopped: {cause}")))
}
