//! `adjutant serve`.

use anyhow::Result;

use super::{interrupted, say};
use crate::{config::Config, service::Service, time::clock::Clock, wording::locale::Msg};

pub async fn run(config: Config) -> Result<()> {
    let mut service = Service::start(config, Clock::System).await?;
    let is_json = service.hub.config.log.is_json;
    // The pairing link is for the operator alone, and is never logged.
    let say = move |line: Msg| {
        if is_json && line.key != "serve-pair" {
            tracing::info!("{line}");
        } else {
            say(line);
        }
    };
    let address = service.open_endpoints(say).await?;
    tracing::info!("listening on http://{address}");
    if service.hub.config.telegram.is_none() {
        say(msg!("serve-no-token"));
    }
    if service.hub.engines.is_none() {
        say(msg!("failure-no-model"));
    }
    tokio::select! {
        error = service.failure() => Err(error),
        done = interrupted() => {
            let stopped = service.stop().await;
            done.and(stopped)
        }
    }
}
