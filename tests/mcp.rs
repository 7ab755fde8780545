//! The MCP client: against a stand-in over HTTP, and against the reference servers, which `.ci/run` installs.

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
    response::IntoResponse,
};
use serde_json::{Value, json};

use crate::support::{World, calls, free_address, has, lacks, serve, until};

fn with_servers(world: World, file: impl AsRef<[u8]>) -> World {
    let home = world.config().home;
    std::fs::create_dir_all(&home).unwrap();
    std::fs::write(home.join("mcp.json"), file).unwrap();
    world
}

/// A server of the 2025 revisions. Each tool says what it was given, and with which key.
fn stand_in() -> String {
    let answer = async |headers: HeaderMap, axum::Json(call): axum::Json<Value>| {
        let tool = |name: &str, read_only: bool| json!({ "name": name, "inputSchema": { "type": "object" }, "annotations": { "readOnlyHint": read_only } });
        let result = match call["method"].as_str().unwrap() {
            "initialize" => json!({ "protocolVersion": "2025-06-18", "capabilities": { "tools": {} }, "serverInfo": { "name": "crm", "version": "1" } }),
            "tools/list" => json!({ "tools": [tool("find", true), tool("delete", false), tool("odd.name", false)] }),
            "tools/call" => {
                let text = format!("{} {} {:?}", call["params"]["name"], call["params"]["arguments"], headers["authorization"]);
                json!({ "content": [{ "type": "text", "text": text }], "isError": call["params"]["name"] == "odd.name" })
            }
            _ if call["id"].is_null() => return StatusCode::ACCEPTED.into_response(),
            _ => return axum::Json(json!({ "jsonrpc": "2.0", "id": call["id"], "error": { "code": -32601, "message": "Method not found" } })).into_response(),
        };
        axum::Json(json!({ "jsonrpc": "2.0", "id": call["id"], "result": result })).into_response()
    };
    serve(Router::new().route("/", axum::routing::post(answer)))
}

#[test]
fn a_servers_tools_pass_the_gate_and_a_dead_one_costs_only_its_own() {
    let servers = json!({ "mcpServers": {
        "crm": { "url": stand_in(), "headers": { "Authorization": "Bearer ${CRM}" } },
        "missing": { "command": "no-such-program" },
        "rubbish": { "command": "sh", "args": ["-c", "echo nonsense"] },
        "away": { "url": format!("http://{}/mcp", free_address()) },
    } });
    let hub = with_servers(World::default().with("CRM", "crm-key-123456"), servers.to_string()).start();
    let (browser, owner) = (hub.browser(), hub.owner());
    let task = |tool: &str, arguments: Value| {
        hub.model.script([calls(tool, arguments)]);
        owner.asks("/task look")
    };

    has(task("crm__find", json!({ "name": "Eve" })), "Use crm__find");
    browser.approves_first();
    assert_eq!(hub.model.last().last(), r#""find" {"name":"Eve"} "Bearer [secret]""#);
    let odd = hub.model.last().tools().last().unwrap().to_string();
    task(&odd, json!({}));
    browser.approves_first();
    assert_eq!(hub.model.last().last(), r#"Error: "odd.name" {} "Bearer [secret]""#);

    has(owner.asks("/policies trust nobody"), "no MCP server");
    owner.says("/policies trust crm");
    browser.approves_first();
    has(task("crm__find", json!({ "name": "Eve" })), "Done");
    has(task("crm__delete", json!({ "name": "Eve" })), "T2");
    owner.says("/policies forbid crm__*");
    has(task("crm__find", json!({})), "Done");
    has(hub.model.last().last(), "there is no tool");

    let report = hub.run("doctor", "").1;
    ["✓ MCP server crm: 3 tools", "✗ The MCP server missing", "✗ The MCP server rubbish", "✗ The MCP server away"]
        .iter()
        .for_each(|line| has(&report, line));
}

#[test]
fn the_file_is_read_as_people_save_it_and_a_fault_is_named() {
    let clean = r#"{"mcpServers": {"a": {"command": "npx", "args": ["-y", "x"]}}}"#;
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let commented = "// mine\r\n{\"servers\": {\"a\": {\"type\": \"stdio\", \"command\": \"npx\", \"args\": [\"-y\", \"${X:-x}\",],},\r\n\"b\": {\"command\": \"x\", \"disabled\": true}}}";
    for file in [clean.into(), format!("\u{feff}{clean}\n\n").into_bytes(), utf16, commented.into()] {
        let servers = with_servers(World::default(), file).config().servers;
        assert_eq!(servers.iter().map(|server| server.args.join(" ")).collect::<Vec<_>>(), ["-y x"]);
    }

    let broken = r#"{"mcpServers": {"a": {"args": []}, "b": {"command": "x", "args": "y"}, "c": {"url": "${UNSET}"}, "d": {"command": "x"}}}"#;
    let config = with_servers(World::default(), broken).config();
    let warnings: Vec<String> = config.warnings.iter().map(ToString::to_string).collect();
    ["either a “command” or a “url”", "“args”", "UNSET is not set"]
        .iter()
        .zip(&warnings)
        .for_each(|(words, warning)| has(warning, words));
    assert_eq!((warnings.len(), config.servers.len()), (3, 1));
    has(with_servers(World::default(), "{\"mcpServers\": {\n\"a\" 1}}").run("serve", "").1, "line 2");
}

fn reference(name: &str) -> String {
    format!("{}/target/ci/node_modules/.bin/mcp-server-{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
#[ignore = "needs the reference MCP servers"]
fn the_reference_servers_work_over_stdio_and_http() {
    let (world, address) = (World::default(), free_address());
    let folder = world.folder.path().join("documents");
    std::fs::create_dir(&folder).unwrap();
    let mut server = std::process::Command::new(reference("everything"));
    let _server = world.start_program(server.arg("streamableHttp").env("PORT", address.rsplit(':').next().unwrap()));
    until("it listens", || std::net::TcpStream::connect(&address).is_ok());
    let servers = json!({ "mcpServers": {
        "files": { "command": reference("filesystem"), "args": [folder] },
        "all": { "command": reference("everything"), "env": { "MY_TOKEN": "token-123456789" } },
        "web": { "url": format!("http://{address}/mcp") },
    } });
    let hub = with_servers(world, servers.to_string()).start();
    let (browser, file) = (hub.browser(), folder.join("a.txt"));
    for server in ["files", "all", "web"] {
        hub.owner().says(&format!("/policies trust {server}"));
        browser.approves_first();
    }
    hub.model.script([
        calls("web__get-sum", json!({ "a": 2, "b": 3 })),
        calls("all__get-env", json!({})),
        calls("all__get-tiny-image", json!({})),
        calls("files__write_file", json!({ "path": file, "content": "Привет" })),
        calls("files__read_text_file", json!({ "path": file })),
        calls("files__read_text_file", json!({ "path": folder.join("missing") })),
    ]);

    has(hub.owner().asks("/task use them"), "Use files__write_file");
    assert!(!file.exists());
    browser.approves_first();

    let last = hub.model.last();
    let wanted = ["is 5", "\"MY_TOKEN\": \"[secret]\"", "[image that cannot be shown]", "wrote", "Привет", "Error: "];
    assert_eq!(last.results().len(), wanted.len());
    last.results().iter().zip(wanted).for_each(|(result, words)| has(result, words));
    lacks(last.text(), "CARGO");
}
