//! Serves a file of the knowledge base.

use anyhow::Result;
use axum::{
    extract::Path,
    http::header,
    response::{IntoResponse, Response},
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{guard::SignedIn, item, view::RenderedPage};
use crate::knowledge::{ItemKind, files};

/// Only an image of a kind that holds no script is shown. Anything else is downloaded.
pub async fn serve(signed: SignedIn, Path(id): Path<String>) -> Result<Response, RenderedPage> {
    let (name, bytes) = read(&signed, &id)
        .await
        .map_err(|error| signed.visitor().failed(error))?;
    let (content_type, disposition) = match files::image_type(&name) {
        Some(image) => (image, "inline"),
        None => ("application/octet-stream", "attachment"),
    };
    let name = utf8_percent_encode(&name, NON_ALPHANUMERIC);
    let disposition = format!("{disposition}; filename*=UTF-8''{name}");
    let headers = [
        (header::CONTENT_TYPE, content_type.into()),
        (header::CONTENT_DISPOSITION, disposition),
    ];
    Ok((headers, bytes).into_response())
}

/// The file's name and its content.
async fn read(signed: &SignedIn, id: &str) -> Result<(String, Vec<u8>)> {
    let (_, item) = item::find(&mut signed.hub.db.read(), signed, id).await?;
    if item.doc.kind != ItemKind::File {
        refuse!("web-no-page");
    }
    let bytes = tokio::fs::read(files::path(&signed.hub.config.home, &item.doc)).await?;
    Ok((item.doc.0.title, bytes))
}
