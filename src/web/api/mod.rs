//! The Agent API, for agents that run elsewhere. A key can put entries in the queue and report; it cannot decide.

mod inbox;
mod openapi;
mod reports;

use std::sync::Arc;

use axum::{
    Router,
    extract::{FromRequest, FromRequestParts, Request},
    http::{StatusCode, request::Parts},
    routing::{get, post},
};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::limits::{self, Limiter, Refusal};
use crate::{decisions::Asker, fleet::shift::Shift, hub::Hub, secrets, team::Agent, text};

const RATE_OF_ONE: (u32, u32) = (50, 200);
const LARGEST_KIB: usize = 256;
const MOST_WAITING: usize = 1_024;
const LONGEST_ID: usize = 200;

struct Door {
    hub: Arc<Hub>,
    limiter: Limiter,
    waiting: tokio::sync::Semaphore,
}

type Answer<T> = Result<axum::Json<T>, Refusal>;

pub fn routes(hub: Arc<Hub>) -> Router {
    let door = Door { hub, limiter: Limiter::new(RATE_OF_ONE), waiting: tokio::sync::Semaphore::new(MOST_WAITING) };
    let routes = Router::new()
        .route("/agent/inbox", post(inbox::put).get(inbox::list))
        .route("/agent/inbox/{id}", get(inbox::one))
        .route("/agent/heartbeat", post(reports::heartbeat))
        .route("/agent/runs", post(reports::run))
        .route("/agent/runs/{id}/steps", post(reports::step))
        .route("/openapi.json", get(openapi::describe))
        .fallback(async || Refusal::new(StatusCode::NOT_FOUND, "There is no such route. See /api/openapi.json."))
        .method_not_allowed_fallback(async || {
            Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "This route takes another method. See /api/openapi.json.")
        });
    Router::new().nest("/api", routes.with_state(Arc::new(door)))
}

/// The agent whose key came with the request.
struct Keyed {
    agent: Agent,
    asker: Asker,
}

impl FromRequestParts<Arc<Door>> for Keyed {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, door: &Arc<Door>) -> Result<Keyed, Refusal> {
        let unknown = || {
            Refusal::of_field(
                StatusCode::UNAUTHORIZED,
                "X-API-Key",
                "the key is missing, wrong or revoked. Make one with `adjutant key create`.",
            )
        };
        let header = |name: &str| parts.headers.get(name)?.to_str().ok();
        let key = header("x-api-key").or_else(|| limits::bearer(&parts.headers)).ok_or_else(unknown)?.trim();
        door.limiter.admit(secrets::number_of_key(key).ok_or_else(unknown)?)?;
        let agent = Agent::with_key(&mut door.hub.db.read(), key)
            .await?
            .filter(|agent| agent.project_id.is_none())
            .ok_or_else(unknown)?;
        let actor = agent.actor(key, &door.hub.config.secrets.scrub(header("user-agent").unwrap_or_default()));
        let owner = match agent.owner_id {
            Some(owner) => owner,
            None => Shift::answering_for(&mut door.hub.db.read(), None).await?.ok_or_else(unknown)?.id,
        };
        let asker = Asker { actor, ..Asker::hub(agent.id, owner) };
        Ok(Keyed { agent, asker })
    }
}

/// A JSON body, whatever it is labelled as. No body is an empty object.
struct Sent<T>(T);

impl<T: DeserializeOwned> FromRequest<Arc<Door>> for Sent<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, door: &Arc<Door>) -> Result<Sent<T>, Refusal> {
        let body = limits::read(request.into_body(), LARGEST_KIB).await?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&body);
        let json = match serde_json::from_str(&door.hub.config.secrets.scrub(if text.trim().is_empty() {
            "{}"
        } else {
            &text
        })) {
            _ if is_malformed => Err("it is not UTF-8".into()),
            Ok(json @ Value::Object(_)) => Ok(json),
            Ok(_) => Err("it is not a JSON object".into()),
            Err(error) => Err(format!("it is not JSON: {error}")),
        };
        let json = json.map_err(|problem: String| Refusal::of_field(StatusCode::BAD_REQUEST, "request", &problem))?;
        // serde would read a list as a struct's fields in order.
        if let Some((field, _)) = json.as_object().into_iter().flatten().find(|(_, value)| value.is_array()) {
            return Err(wrong(&text::line(field, 100), "it cannot be a list"));
        }
        serde_path_to_error::deserialize(json).map(Sent).map_err(|error| {
            let problem = text::line(&error.inner().to_string(), 300);
            let missing = problem.strip_prefix("missing field `").and_then(|rest| rest.strip_suffix('`'));
            wrong(&missing.map_or_else(|| text::line(&error.path().to_string(), 100), String::from), &problem)
        })
    }
}

fn wrong(field: &str, problem: &str) -> Refusal {
    Refusal::of_field(StatusCode::UNPROCESSABLE_ENTITY, field, problem)
}

/// The text without the space around it, if it is of a length that the field takes.
fn sized(field: &str, text: &str, lengths: std::ops::RangeInclusive<usize>) -> Result<String, Refusal> {
    match lengths.contains(&text.trim().chars().count()) {
        true => Ok(text.trim().into()),
        false => Err(wrong(field, &format!("it takes from {} to {} characters", lengths.start(), lengths.end()))),
    }
}

fn dollars(field: &str, amount: Option<f64>) -> Result<Option<i64>, Refusal> {
    amount
        .map(|amount| crate::money::from_dollars(amount).ok_or_else(|| wrong(field, "it cannot be negative")))
        .transpose()
}

/// An agent's own name for something.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a whole number")]
enum Id {
    Text(String),
    Number(i64),
}

impl Id {
    fn checked(self, field: &str) -> Result<String, Refusal> {
        match self {
            Id::Text(text) => sized(field, &text, 1..=LONGEST_ID),
            Id::Number(number) => Ok(number.to_string()),
        }
    }
}
