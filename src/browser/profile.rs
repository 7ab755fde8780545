//! A person's profile: the cookies and the local storage of the sites that they are signed in to.
//! The browser keeps none of it on the disk.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::{Host, Url};

use super::{
    cdp::{BROWSER, text_of},
    session::BrowserSession,
};

/// How much of one origin's local storage is kept.
const MAX_STORAGE_CHARS: usize = 64 << 10;
const MAX_ORIGINS: usize = 8;
/// What it takes to set a cookie again.
const COOKIE_FIELDS: [&str; 9] = [
    "name",
    "value",
    "domain",
    "path",
    "secure",
    "httpOnly",
    "sameSite",
    "expires",
    "partitionKey",
];

/// Each signed-in site's data, by the site's name.
pub type BrowserProfile = BTreeMap<String, SiteData>;
pub type OriginStorage = BTreeMap<String, String>;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SiteData {
    cookies: Vec<Value>,
    storage: BTreeMap<String, OriginStorage>,
}

#[derive(Serialize, Deserialize)]
pub struct SiteChange {
    pub site: String,
    pub data: SiteData,
    /// Whether the person has just signed in. Otherwise a site that has been signed out stays so.
    pub is_new: bool,
}

/// How a session's sites stand against the profile, which other sessions change too.
#[derive(Default)]
pub struct ProfileSync {
    /// The profile as the last request brought it.
    received: BrowserProfile,
    /// The profile as the session had it after the last request.
    held: BrowserProfile,
    /// The sites that join the profile as soon as they have any data.
    pub joining: BTreeSet<String>,
}

/// The part of a host that one owner holds, such as `example.co.uk`.
pub fn site_of(url: &Url) -> String {
    site_of_host(url.host_str().unwrap_or_default())
}

fn site_of_host(host: &str) -> String {
    let host = host.trim_matches('.');
    match Host::parse(host) {
        Ok(Host::Domain(name)) => {
            let site = psl2::lookup(&name).and_then(|found| found.registrable_domain());
            site.unwrap_or(&name).into()
        }
        Ok(Host::Ipv4(_) | Host::Ipv6(_)) | Err(_) => host.into(),
    }
}

impl BrowserSession {
    /// Takes over what has changed elsewhere: a sign-in, a renewed cookie or a sign-out.
    pub(super) async fn load_profile(&mut self, profile: BrowserProfile) -> Result<()> {
        let sites: BTreeSet<&String> = profile.keys().chain(self.sync.received.keys()).collect();
        let is_changed = |site: &&String| {
            let data = profile.get(*site);
            data != self.sync.received.get(*site) && data != self.sync.held.get(*site)
        };
        let changed: Vec<String> = sites.into_iter().filter(is_changed).cloned().collect();
        for site in changed {
            self.replace_site(&site, profile.get(&site)).await?;
        }
        self.sync.received = profile;
        self.tell_guard();
        Ok(())
    }

    async fn replace_site(&mut self, site: &str, data: Option<&SiteData>) -> Result<()> {
        let mut cookies = Vec::new();
        if self.sync.held.remove(site).is_some() {
            cookies = self.cookies().await?.remove(site).unwrap_or_default();
            for cookie in &mut cookies {
                cookie["expires"] = 1.into();
            }
        }
        match data {
            Some(data) => {
                cookies.extend(data.cookies.iter().cloned());
                self.context.lock().unrestored.extend(data.storage.clone());
                self.sync.held.insert(site.into(), data.clone());
            }
            None => self.context.lock().forget_site(site),
        }
        // One by one, since a cookie that this Chromium does not take would fail them all.
        let setting = cookies.into_iter().map(|cookie| {
            let params = json!({ "cookies": [cookie], "browserContextId": self.context_id });
            self.cdp.call(BROWSER, "Storage.setCookies", params)
        });
        futures::future::join_all(setting).await;
        Ok(())
    }

    fn tell_guard(&self) {
        self.context.lock().guard.signed_in = self.sync.held.keys().cloned().collect();
    }

    pub(super) fn is_signed_in(&self, url: &Url) -> bool {
        self.sync.held.contains_key(&site_of(url))
    }

    async fn cookies(&self) -> Result<BTreeMap<String, Vec<Value>>> {
        let params = json!({ "browserContextId": self.context_id });
        let answer = self.cdp.call(BROWSER, "Storage.getCookies", params).await?;
        let mut by_site = BTreeMap::<String, Vec<Value>>::new();
        for cookie in answer["cookies"].as_array().into_iter().flatten() {
            let fields = COOKIE_FIELDS
                .iter()
                .filter_map(|name| Some((name.to_string(), cookie.get(name)?.clone())));
            let site = site_of_host(text_of(&cookie["domain"]));
            by_site.entry(site).or_default().push(fields.collect());
        }
        for cookies in by_site.values_mut() {
            cookies.sort_by_cached_key(Value::to_string);
        }
        Ok(by_site)
    }

    /// The storage of the page that is open, if its site is kept.
    async fn open_storage(&mut self) -> Option<(String, String, OriginStorage)> {
        let site = site_of(&self.url()?);
        let is_kept = self.sync.held.contains_key(&site) || self.sync.joining.contains(&site);
        if !is_kept || !self.context.lock().is_readable() {
            return None;
        }
        let frame = self.top_frame().ok()?;
        let read = self.script(&frame, "storage", json!([MAX_STORAGE_CHARS]));
        let (origin, storage): (String, OriginStorage) = read.await.ok()?;
        let is_restored = !self.context.lock().unrestored.contains_key(&origin);
        let is_same_site = site_of(&origin.parse().ok()?) == site;
        (is_restored && is_same_site).then_some((site, origin, storage))
    }

    /// What has changed in the kept sites since the last request.
    pub(super) async fn profile_changes(&mut self) -> Result<Vec<SiteChange>> {
        let kept = self.sync.held.keys().chain(&self.sync.joining);
        let sites: BTreeSet<String> = kept.cloned().collect();
        if sites.is_empty() {
            return Ok(Vec::new());
        }
        let mut cookies = self.cookies().await?;
        let mut open = self.open_storage().await;
        let mut changes = Vec::new();
        for site in sites {
            let held = self.sync.held.get(&site);
            let mut data = held.cloned().unwrap_or_default();
            data.cookies = cookies.remove(&site).unwrap_or_default();
            if let Some((_, origin, storage)) = open.take_if(|(open, ..)| *open == site) {
                data.storage.remove(&origin);
                if !storage.is_empty() && data.storage.len() < MAX_ORIGINS {
                    data.storage.insert(origin, storage);
                }
            }
            if data != *held.unwrap_or(&SiteData::default()) {
                let is_new = held.is_none();
                self.sync.joining.remove(&site);
                self.sync.held.insert(site.clone(), data.clone());
                changes.push(SiteChange { site, data, is_new });
            }
        }
        self.tell_guard();
        Ok(changes)
    }
}
