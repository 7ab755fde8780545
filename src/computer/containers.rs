//! The containers of this computer, through Docker's API, which Podman speaks too.

use std::collections::BTreeMap;

use anyhow::Result;
use bollard::{
    API_DEFAULT_VERSION, Docker, models::ContainerSummaryStateEnum,
    query_parameters::ListContainersOptions,
};
use serde_json::json;

use super::protocol::ContainerOperation;

/// A container is given ten of these to end by itself.
const SECONDS: u64 = 30;

/// A list is the JSON of each container's name and whether it runs.
pub async fn apply(socket: &str, act: ContainerOperation) -> Result<String> {
    let docker = Docker::connect_with_socket(socket, SECONDS, API_DEFAULT_VERSION)?
        .negotiate_version()
        .await?;
    match act {
        ContainerOperation::Stop(name) => docker.stop_container(&name, None).await?,
        ContainerOperation::Restart(name) => docker.restart_container(&name, None).await?,
        ContainerOperation::List => {
            let mut all = BTreeMap::new();
            for container in docker
                .list_containers(Some(ListContainersOptions {
                    all: true,
                    ..Default::default()
                }))
                .await?
            {
                let runs = container.state == Some(ContainerSummaryStateEnum::RUNNING);
                all.extend(
                    container
                        .names
                        .into_iter()
                        .flatten()
                        .map(|name| (name.trim_start_matches('/').to_owned(), runs)),
                );
            }
            return Ok(json!(all).to_string());
        }
    }
    Ok(String::new())
}
