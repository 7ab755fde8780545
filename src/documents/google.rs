//! Google files: through Drive as a service account, or by the export link of one that anybody may
//! view.

use std::path::Path;

use anyhow::Result;
use axum::http::header;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use reqwest::Client;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{DocumentText, MAX_MB, text, unreachable};
use crate::{config::DocumentsConfig, text, wording::locale::Msg};

#[derive(Deserialize)]
struct ServiceAccount {
    client_email: String,
    private_key: String,
    token_uri: String,
}

pub async fn read(
    client: &Client,
    config: &DocumentsConfig,
    id: &str,
    is_doc: bool,
    privileged: bool,
) -> Result<DocumentText> {
    let Some(file) = config.google_account.as_deref().filter(|_| privileged) else {
        return Ok(by_link(client, config, id, is_doc)
            .await?
            .ok_or(msg!("document-not-shared"))?);
    };
    let account = ServiceAccount::load(file)?;
    match through_drive(client, config, &account.token(client).await?, id, is_doc).await? {
        Some(read) => Ok(read),
        None => Ok(by_link(client, config, id, is_doc)
            .await?
            .ok_or(msg!("document-share-with", account = account.client_email))?),
    }
}

/// Signs in as the service account, and returns its address.
pub async fn sign_in(client: &Client, file: &Path) -> Result<String> {
    let account = ServiceAccount::load(file)?;
    account
        .token(client)
        .await
        .map(|_| account.client_email.clone())
}

/// `None` when it is private or missing, which Google does not always tell apart.
async fn by_link(
    client: &Client,
    config: &DocumentsConfig,
    id: &str,
    is_doc: bool,
) -> Result<Option<DocumentText>> {
    let path = if is_doc {
        format!("document/d/{id}/export?format=txt")
    } else {
        format!("presentation/d/{id}/export/txt")
    };
    let response = client
        .get(config.google_docs.join(&path)?)
        .send()
        .await
        .map_err(unreachable)?;
    let header = |name| {
        response
            .headers()
            .get(name)
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default()
    };
    match response.status().as_u16() {
        // A sign-in page comes with 200.
        200 if header(header::CONTENT_TYPE).contains("html") => return Ok(None),
        200 => {}
        401 | 403 | 404 | 410 => return Ok(None),
        status => refuse!("document-status", status = status.to_string()),
    }
    let name =
        pattern!(r"filename\*=UTF-8''([^;]+)\.txt").captures(header(header::CONTENT_DISPOSITION));
    let title = name.map(|found| {
        percent_encoding::percent_decode_str(&found[1])
            .decode_utf8_lossy()
            .into_owned()
    });
    let text = text(response).await?;
    Ok(Some(DocumentText {
        title: title.unwrap_or_else(|| text.trim().lines().next().unwrap_or(id).into()),
        text,
    }))
}

async fn through_drive(
    client: &Client,
    config: &DocumentsConfig,
    token: &str,
    id: &str,
    is_doc: bool,
) -> Result<Option<DocumentText>> {
    let get = async |path: String| {
        let response = client
            .get(format!("{}drive/v3/files/{id}{path}", config.google_api))
            .bearer_auth(token)
            .send()
            .await
            .map_err(unreachable)?;
        match (response.status().as_u16(), text(response).await?) {
            (200, body) => anyhow::Ok(Some(body)),
            (404, _) => Ok(None),
            (403, body) if body.contains("exportSizeLimitExceeded") => {
                refuse!("document-large", limit = MAX_MB)
            }
            (status, body) => {
                let said = serde_json::from_str::<Value>(&body).unwrap_or_default();
                refuse!(
                    "document-status",
                    status = text::line(
                        &format!(
                            "{status} {}",
                            said["error"]["message"].as_str().unwrap_or_default()
                        ),
                        300
                    )
                )
            }
        }
    };
    let Some(about) = get("?fields=name&supportsAllDrives=true".into()).await? else {
        return Ok(None);
    };
    let title = serde_json::from_str::<Value>(&about)?["name"]
        .as_str()
        .unwrap_or(id)
        .to_owned();
    let text = get(format!(
        "/export?mimeType={}",
        if is_doc {
            "text/markdown"
        } else {
            "text/plain"
        }
    ))
    .await?;
    // Drive writes a document's images into its Markdown.
    Ok(text.map(|text| DocumentText {
        title,
        text: pattern!(r"(?m)^\[[^\]]*\]: <data:[^>]*>")
            .replace_all(&text, "")
            .into_owned(),
    }))
}

impl ServiceAccount {
    fn load(file: &Path) -> Result<ServiceAccount, Msg> {
        let bytes = std::fs::read(file)
            .map_err(|error| msg!("document-google-key", cause = error.to_string()))?;
        serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| {
            msg!(
                "document-google-key",
                cause = format!("line {}", error.line())
            )
        })
    }

    async fn token(&self, client: &Client) -> Result<String> {
        let now = chrono::Utc::now().timestamp();
        let wrong = |cause: String| msg!("document-google-key", cause = cause);
        let scope = "https://www.googleapis.com/auth/drive.readonly";
        let claims = json!({ "iss": self.client_email, "scope": scope, "aud": self.token_uri, "iat": now, "exp": now + 600 });
        let key = EncodingKey::from_rsa_pem(self.private_key.as_bytes());
        let assertion = key
            .and_then(|key| jsonwebtoken::encode(&Header::new(Algorithm::RS256), &claims, &key))
            .map_err(|error| wrong(error.to_string()))?;
        let form = serde_urlencoded::to_string([
            ("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"),
            ("assertion", &assertion),
        ])?;
        let request = client
            .post(&self.token_uri)
            .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(form);
        let answer: Value = request
            .send()
            .await
            .map_err(unreachable)?
            .json()
            .await
            .map_err(unreachable)?;
        Ok(answer["access_token"]
            .as_str()
            .ok_or_else(|| wrong(text::line(answer["error"].as_str().unwrap_or("?"), 100)))?
            .into())
    }
}
