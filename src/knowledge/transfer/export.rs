//! Exporting: a folder of Markdown with relative links, which other programs read and an import takes back whole.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

use anyhow::Result;

use super::{
    folder_of,
    front_matter::{Front, Own},
    paths,
};
use crate::{
    ids::ItemId,
    knowledge::{
        Access, Item, Kind, files, links,
        outline::{self, Heading},
    },
    store::{Conn, Json},
    text,
};

const LONGEST_NAME: usize = 120;

/// A name that every file system takes, and that an import does not pass over.
fn safe(title: &str) -> String {
    let options = sanitize_filename::Options { windows: true, truncate: true, replacement: "-" };
    let name = sanitize_filename::sanitize_with_options(
        text::head(title, LONGEST_NAME).trim().trim_start_matches(['.', '_']),
        options,
    );
    if name.is_empty() || name == "node_modules" { format!("-{name}") } else { paths::composed(&name) }
}

/// Each has a folder of its own, so that two of one name both keep it.
pub(super) fn file_path(file: &Heading) -> String {
    let (stem, extension) = file.title.rsplit_once('.').unwrap_or((&file.title, ""));
    format!("_files/{}/{}.{extension}", file.id, safe(stem))
}

/// Where each item goes.
pub(super) async fn lay_out(conn: &mut Conn, access: &Access) -> Result<BTreeMap<ItemId, String>> {
    let mut under: HashMap<(Option<&str>, Option<ItemId>), Vec<Heading>> = HashMap::new();
    for kind in [Kind::Page, Kind::Task, Kind::Template, Kind::Document] {
        for heading in outline::all(conn, access, kind).await? {
            under.entry((folder_of(kind), heading.parent.filter(|_| kind == Kind::Page))).or_default().push(heading);
        }
    }
    let mut places: BTreeMap<ItemId, String> =
        outline::all(conn, access, Kind::File).await?.iter().map(|file| (file.id, file_path(file))).collect();
    let mut next: Vec<_> = under
        .keys()
        .filter(|(_, parent)| parent.is_none())
        .map(|key| (*key, key.0.map(|folder| format!("{folder}/")).unwrap_or_default()))
        .collect();
    while let Some((key, folder)) = next.pop() {
        let mut taken = std::collections::HashSet::new();
        for heading in under.remove(&key).unwrap_or_default() {
            let mut name = safe(&heading.title);
            while !taken.insert(text::fold(&name)) {
                name += &format!(" ({})", heading.id);
            }
            places.insert(heading.id, format!("{folder}{name}.md"));
            next.push(((None, Some(heading.id)), format!("{folder}{name}/")));
        }
    }
    Ok(places)
}

/// Returns how many items it wrote. Versions and the bin stay in the hub.
pub async fn export(conn: &mut Conn, home: &Path, access: &Access, folder: &Path) -> Result<usize> {
    if std::fs::read_dir(folder).is_ok_and(|mut inside| inside.next().is_some()) {
        refuse!("export-not-empty", path = folder.display().to_string());
    }
    let places = lay_out(conn, access).await?;
    for (id, place) in &places {
        let Some(Item { version, doc: Json(doc), .. }) = Item::find(conn, access, *id).await? else { continue };
        let bytes = match doc.kind {
            Kind::File => std::fs::read(files::path(home, &doc))?,
            kind => {
                let from = doc.parent.filter(|_| kind != Kind::Page).and_then(|page| places.get(&page).cloned());
                let own = Own {
                    project: access.project.mark.clone(),
                    id: *id,
                    version,
                    kind,
                    status: doc.status,
                    note: doc.note.clone(),
                    from,
                };
                let way = |link: links::Link| {
                    links::target(link.address)
                        .and_then(|(to, anchor)| Some(paths::relative(place, places.get(&to)?) + anchor))
                };
                format!("{}{}\n", Front::write(&doc, &own)?, links::readdress(&doc.content, way)).into_bytes()
            }
        };
        let file = folder.join(place);
        let written =
            std::fs::create_dir_all(file.parent().unwrap_or(folder)).and_then(|()| std::fs::write(&file, bytes));
        written.map_err(|error| msg!("file-unusable", path = file.display().to_string(), cause = error.to_string()))?;
    }
    Ok(places.len())
}
