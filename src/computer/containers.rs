//! The containers of this computer, through Docker's API, which Podman speaks too.

use std::collections::BTreeMap;

use anyhow::Result;
use bollard::{
    API_DEFAULT_VERSION, Docker, models::ContainerSummaryStateEnum,
    query_parameters::ListContainersOptions,
};
use serde_json::json;

use super::protocol::ContainerOperation;

/// How long a call may take. Docker gives a container ten seconds of that to end by itself.
const TIMEOUT_SECONDS: u64 = 30;

/// A list is the JSON of each container's name and whether it runs.
pub async fn apply(socket: &str, operation: ContainerOperation) -> Result<String> {
    let docker = Docker::connect_with_socket(socket, TIMEOUT_SECONDS, API_DEFAULT_VERSION)?
        .negotiate_version()
        .await?;
    match operation {
        ContainerOperation::Stop(name) => docker.stop_container(&name, None).await?,
        ContainerOperation::Restart(name) => docker.restart_container(&name, None).await?,
        ContainerOperation::List => return list(&docker).await,
    }
    Ok(String::new())
}

async fn list(docker: &Docker) -> Result<String> {
    let options = ListContainersOptions {
        all: true,
        ..Default::default()
    };
    let mut states = BTreeMap::new();
    for container in docker.list_containers(Some(options)).await? {
        let is_running = container.state == Some(ContainerSummaryStateEnum::RUNNING);
        for name in container.names.unwrap_or_default() {
            states.insert(name.trim_start_matches('/').to_owned(), is_running);
        }
    }
    Ok(json!(states).to_string())
}
