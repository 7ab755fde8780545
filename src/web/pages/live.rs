//! Tells open windows that something has changed. Each then reads its own page again.

use std::{convert::Infallible, time::Duration};

use anyhow::Result;
use axum::response::{
    IntoResponse, Sse,
    sse::{Event, KeepAlive},
};
use serde::Serialize;
use serde_json::json;

use super::guard::SignedIn;
use crate::{
    decisions::list::{self, DecisionCounts},
    display::rich::RichText,
    fleet::{incident::Incident, monitor},
    store::{Conn, Wake},
    team::{Person, Reviewer},
    work,
};

/// How often a window's rows are read for what announces nothing: runs, and other processes.
const LOOK: Duration = Duration::from_secs(2);
/// Changes that come together are told once.
const GATHER: Duration = Duration::from_millis(150);

/// What the header shows.
#[derive(Clone, PartialEq, Serialize)]
pub struct HeaderCounts {
    #[serde(flatten)]
    pub counts: DecisionCounts,
    pub going: i64,
    /// An owner's: agents that are stuck or offline, and the incident's banner.
    pub troubled: i64,
    pub incident: Option<String>,
}

impl HeaderCounts {
    pub async fn of(conn: &mut Conn, person: &Person) -> Result<HeaderCounts> {
        let (troubled, incident) = if person.is_owner() {
            (
                monitor::count_alarms(conn).await?,
                Incident::open(conn).await?,
            )
        } else {
            (0, None)
        };
        Ok(HeaderCounts {
            troubled,
            incident: incident.map(|incident| {
                RichText::from_markdown(&incident.headline(conn.now).markdown(person.language)).text
            }),
            counts: list::counts(conn, person).await?,
            going: work::list::count_going(conn, person).await?,
        })
    }
}

/// It ends with the session.
pub async fn events(signed: SignedIn) -> impl IntoResponse {
    let start = (signed.hub.db.listen(), signed, None);
    let events = futures::stream::unfold(start, async |(mut wakes, signed, last)| {
        loop {
            let conn = &mut signed.hub.db.read();
            let reviewer = Reviewer::with_token(conn, &signed.token).await.ok()??;
            let marks = HeaderCounts::of(conn, reviewer.person()).await.ok()?;
            if last.as_ref() != Some(&marks) {
                return Some((
                    Ok::<_, Infallible>(Event::default().data(json!(marks).to_string())),
                    (wakes, signed, Some(marks)),
                ));
            }
            let _ = tokio::time::timeout(
                LOOK,
                wakes.next(|wake| matches!(wake, Wake::Decision(_)).then_some(())),
            )
            .await;
            tokio::time::sleep(GATHER).await;
            wakes = signed.hub.db.listen();
        }
    });
    // Some proxies hold a response back until it ends, unless they are told not to.
    (
        [("x-accel-buffering", "no")],
        Sse::new(events).keep_alive(KeepAlive::default()),
    )
}
