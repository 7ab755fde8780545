//! Chromium, driven over WebDriver.

use std::process::{Child, Command, Stdio};

use base64::prelude::*;
use serde_json::{Value, json};

use super::{CLIENT, RUNTIME, TestHub, found, free_address, login_in, until};

pub struct Chromium<'a> {
    hub: &'a TestHub,
    driver: Child,
    session: String,
}

impl TestHub {
    pub fn chromium(&self) -> Chromium<'_> {
        let address = free_address();
        let port = format!("--port={}", address.rsplit(':').next().unwrap());
        let driver = Command::new("chromedriver")
            .arg(port)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("chromedriver");
        until("the driver listens", || {
            std::net::TcpStream::connect(&address).is_ok()
        });
        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--no-proxy-server",
            "--hide-scrollbars",
            "--disable-dev-shm-usage",
        ];
        // Chromium does not start as root with its own sandbox.
        flags.extend(
            (Command::new("id").arg("-u").output().unwrap().stdout == b"0\n")
                .then_some("--no-sandbox"),
        );
        let mut chromium = Chromium {
            hub: self,
            driver,
            session: format!("http://{address}/session"),
        };
        let wanted = json!({ "goog:chromeOptions": { "args": flags }, "goog:loggingPrefs": { "browser": "SEVERE" } });
        let session = chromium.tell("", json!({ "capabilities": { "alwaysMatch": wanted } }));
        chromium.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        chromium
    }

    /// The owner's, 390 pixels wide.
    pub fn phone(&self) -> Chromium<'_> {
        let chromium = self.signed_in_chromium();
        chromium.looks(390, "light");
        chromium
    }

    pub fn signed_in_chromium(&self) -> Chromium<'_> {
        let chromium = self.chromium();
        self.owner().says("/login");
        chromium.opens(&login_in(&self.owner().sees("/login/").text));
        chromium.clicks("button.primary");
        chromium.waits_for("#list");
        chromium
    }
}

impl Chromium<'_> {
    fn attempt(&self, path: &str, body: Value) -> Result<Value, Value> {
        RUNTIME.block_on(async {
            let response = CLIENT
                .post(format!("{}{path}", self.session))
                .json(&body)
                .send()
                .await
                .unwrap();
            let (is_fine, mut answer): (_, Value) = (
                response.status().is_success(),
                response.json().await.unwrap(),
            );
            if is_fine {
                Ok(answer["value"].take())
            } else {
                Err(answer)
            }
        })
    }

    #[track_caller]
    fn tell(&self, path: &str, body: Value) -> Value {
        self.attempt(path, body).unwrap()
    }

    /// Null while a page is loading.
    pub fn finds(&self, expression: &str) -> Value {
        let script = format!("return document.readyState === 'complete' ? ({expression}) : null");
        self.attempt("/execute/sync", json!({ "script": script, "args": [] }))
            .unwrap_or_default()
    }

    #[track_caller]
    pub fn until(&self, condition: &str) {
        until(condition, || {
            self.finds(&format!("Boolean({condition})")) == true
        });
    }

    #[track_caller]
    pub fn waits_for(&self, selector: &str) {
        self.until(&format!(
            "document.querySelector({selector:?})?.checkVisibility()"
        ));
    }

    #[track_caller]
    pub fn sees(&self, words: &str) {
        self.until(&format!("document.body.innerText.includes({words:?})"));
    }

    pub fn opens(&self, path: &str) {
        self.tell("/url", json!({ "url": self.hub.url(path) }));
    }

    pub fn reloads(&self) {
        self.tell("/refresh", json!({}));
    }

    pub fn goes_back(&self) {
        self.tell("/back", json!({}));
    }

    /// The middle of an element, on the screen.
    pub fn place_of(&self, selector: &str) -> Value {
        let middle = "(({ x, y, width, height }) => ({ x: Math.round(x + width / 2), y: Math.round(y + height / 2) }))";
        self.finds(&format!(
            "{middle}(document.querySelector({selector:?}).getBoundingClientRect())"
        ))
    }

    /// On whatever is there.
    pub fn taps(&self, place: &Value) {
        let strokes = json!([
            { "type": "pointerMove", "x": place["x"], "y": place["y"] },
            { "type": "pointerDown", "button": 0 },
            { "type": "pointerUp", "button": 0 },
        ]);
        self.tell(
            "/actions",
            json!({ "actions": [{ "type": "pointer", "id": "finger", "actions": strokes }] }),
        );
    }

    pub fn scrolls_to(&self, selector: &str) {
        self.waits_for(selector);
        self.finds(&format!(
            "document.querySelector({selector:?}).scrollIntoView({{ block: 'center' }})"
        ));
    }

    /// Nothing makes the page, or a panel on it, wider than a phone. Then it is photographed.
    #[track_caller]
    pub fn fits(&self, name: &str) {
        self.waits_for("main");
        let boxes = "[document.documentElement, ...document.querySelectorAll('.panel, .tabs, .sheet, .prose')]";
        let wide = format!(
            "{boxes}.filter((box) => box.scrollWidth > Math.min(box.clientWidth, 390)).map((box) => box.className)"
        );
        self.photograph(name);
        assert_eq!(self.finds(&wide), json!([]), "{name}");
    }

    #[track_caller]
    pub fn clicks(&self, selector: &str) {
        found(selector, || {
            let element = self
                .attempt(
                    "/element",
                    json!({ "using": "css selector", "value": selector }),
                )
                .ok()?;
            self.attempt(
                &format!(
                    "/element/{}/click",
                    element.as_object()?.values().next()?.as_str()?
                ),
                json!({}),
            )
            .ok()
        });
    }

    /// `\n` is Enter, `\x1b` is Escape, and `^` holds Ctrl for the next key.
    pub fn types(&self, keys: &str) {
        let mut strokes = Vec::new();
        let mut held = Vec::new();
        for key in keys
            .replace('\n', "\u{e006}")
            .replace('\x1b', "\u{e00c}")
            .replace('^', "\u{e009}")
            .chars()
        {
            for key in key
                .is_ascii_uppercase()
                .then_some('\u{e008}')
                .into_iter()
                .chain([key])
            {
                strokes.push(json!({ "type": "keyDown", "value": key }));
                held.push(key);
            }
            if key != '\u{e009}' {
                strokes.extend(
                    held.drain(..)
                        .rev()
                        .map(|key| json!({ "type": "keyUp", "value": key })),
                );
            }
        }
        self.tell(
            "/actions",
            json!({ "actions": [{ "type": "key", "id": "keyboard", "actions": strokes }] }),
        );
    }

    /// Opens another window or tab, and goes to it. Returns its handle.
    pub fn opens_another(&self, kind: &str, path: &str) -> Value {
        let handle = self.tell("/window/new", json!({ "type": kind }))["handle"].clone();
        self.goes_to(&handle);
        self.opens(path);
        handle
    }

    pub fn goes_to(&self, handle: &Value) {
        self.tell("/window", json!({ "handle": handle }));
    }

    pub fn devtools(&self, command: &str, parameters: Value) {
        self.tell(
            "/goog/cdp/execute",
            json!({ "cmd": command, "params": parameters }),
        );
    }

    pub fn looks(&self, width: u32, scheme: &str) {
        let is_phone = width < 600;
        let screen = json!({ "width": width, "height": 800, "deviceScaleFactor": if is_phone { 2 } else { 1 }, "mobile": is_phone });
        self.devtools("Emulation.setDeviceMetricsOverride", screen);
        self.devtools(
            "Emulation.setEmulatedMedia",
            json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] }),
        );
    }

    /// Into `target/tmp/screenshots`.
    pub fn photograph(&self, name: &str) {
        let picture = self.tell(
            "/goog/cdp/execute",
            json!({ "cmd": "Page.captureScreenshot", "params": {} }),
        );
        let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("screenshots");
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(
            folder.join(format!("{name}.png")),
            BASE64_STANDARD
                .decode(picture["data"].as_str().unwrap())
                .unwrap(),
        )
        .unwrap();
    }
}

impl Drop for Chromium<'_> {
    /// A script's error, or anything that the security policy blocked, fails the test.
    fn drop(&mut self) {
        let log = self
            .attempt("/se/log", json!({ "type": "browser" }))
            .unwrap_or_default();
        let _ = RUNTIME.block_on(async { CLIENT.delete(&self.session).send().await });
        self.driver.kill().unwrap();
        self.driver.wait().unwrap();
        let faults: Vec<&Value> = log
            .as_array()
            .into_iter()
            .flatten()
            .filter(|line| line["source"] != "network")
            .collect();
        assert!(faults.is_empty() || std::thread::panicking(), "{faults:?}");
    }
}
