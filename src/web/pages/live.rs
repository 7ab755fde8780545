//! Tells open windows that something has changed. Each then reads its own page again.

use std::{convert::Infallible, time::Duration};

use anyhow::Result;
use axum::response::{
    IntoResponse, Sse,
    sse::{Event, KeepAlive},
};
use serde::Serialize;
use serde_json::json;

use super::guard::Signed;
use crate::{
    decisions::list::{self, Counts},
    store::{Conn, Wake},
    team::{Person, Reviewer},
    work,
};

/// How often a window's rows are read for what announces nothing: runs, and other processes.
const LOOK: Duration = Duration::from_secs(2);
/// Changes that come together are told once.
const GATHER: Duration = Duration::from_millis(150);

/// What the header shows.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub struct Marks {
    #[serde(flatten)]
    pub counts: Counts,
    pub going: i64,
}

impl Marks {
    pub async fn of(conn: &mut Conn, person: &Person) -> Result<Marks> {
        Ok(Marks { counts: list::counts(conn, person).await?, going: work::list::count_going(conn, person).await? })
    }
}

/// It ends with the session.
pub async fn events(signed: Signed) -> impl IntoResponse {
    let start = (signed.hub.db.listen(), signed, None);
    let events = futures::stream::unfold(start, async |(mut wakes, signed, last)| {
        loop {
            let conn = &mut signed.hub.db.read();
            let reviewer = Reviewer::with_token(conn, &signed.token).await.ok()??;
            let marks = Marks::of(conn, reviewer.person()).await.ok()?;
            if last != Some(marks) {
                return Some((
                    Ok::<_, Infallible>(Event::default().data(json!(marks).to_string())),
                    (wakes, signed, Some(marks)),
                ));
            }
            let _ =
                tokio::time::timeout(LOOK, wakes.next(|wake| matches!(wake, Wake::Decision(_)).then_some(()))).await;
            tokio::time::sleep(GATHER).await;
            wakes = signed.hub.db.listen();
        }
    });
    // Some proxies hold a response back until it ends, unless they are told not to.
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default()))
}
