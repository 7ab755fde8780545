-- `slug` is its name in addresses. `mark` tells its own exports from another project's.
CREATE TABLE projects (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    slug TEXT NOT NULL UNIQUE,
    mark TEXT NOT NULL,
    owner_id BIGINT NOT NULL REFERENCES people (id),
    personal BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX projects_personal ON projects (owner_id) WHERE personal;

CREATE TABLE members (
    project_id BIGINT NOT NULL REFERENCES projects (id),
    person_id BIGINT NOT NULL REFERENCES people (id),
    role TEXT NOT NULL,
    PRIMARY KEY (person_id, project_id)
);

-- Pages, project tasks, templates, connected documents and files. Ids are given out before the rows exist.
-- `doc` is the whole item, and the columns before it are copies of its fields to search by.
CREATE TABLE items (
    id BIGINT PRIMARY KEY,
    project_id BIGINT NOT NULL REFERENCES projects (id),
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    parent_id BIGINT,
    status TEXT,
    note TEXT NOT NULL,
    deleted BOOLEAN NOT NULL,
    version BIGINT NOT NULL,
    doc TEXT NOT NULL
);
CREATE INDEX items_outline ON items (project_id, deleted, kind, parent_id, title, status, note, id);
CREATE INDEX items_parent ON items (parent_id) WHERE parent_id IS NOT NULL;

CREATE TABLE versions (
    item_id BIGINT NOT NULL REFERENCES items (id),
    version BIGINT NOT NULL,
    author TEXT NOT NULL,
    proposal_id BIGINT REFERENCES decisions (id),
    created_at BIGINT NOT NULL,
    doc TEXT NOT NULL,
    PRIMARY KEY (item_id, version)
);

CREATE TABLE links (
    from_id BIGINT NOT NULL REFERENCES items (id),
    to_id BIGINT NOT NULL,
    PRIMARY KEY (from_id, to_id)
);
CREATE INDEX links_to ON links (to_id);

-- The version of an item that an agent has last read.
CREATE TABLE reads (
    reader TEXT NOT NULL,
    item_id BIGINT NOT NULL,
    version BIGINT NOT NULL,
    PRIMARY KEY (reader, item_id)
);

-- A proposal has the id of its entry in the queue. `tell_at` is set until its notice has gone out.
CREATE TABLE proposals (
    id BIGINT PRIMARY KEY REFERENCES decisions (id),
    project_id BIGINT NOT NULL REFERENCES projects (id),
    conversation TEXT NOT NULL,
    reader TEXT NOT NULL,
    tell_at BIGINT,
    reverted BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX proposals_conversation ON proposals (conversation);
CREATE INDEX proposals_reader ON proposals (reader);
CREATE INDEX proposals_tell ON proposals (tell_at) WHERE tell_at IS NOT NULL;

-- `base` is what the agent started from, and null for something new. `applied` is the version that it became.
CREATE TABLE changes (
    proposal_id BIGINT NOT NULL REFERENCES proposals (id),
    item_id BIGINT NOT NULL,
    base TEXT,
    doc TEXT NOT NULL,
    edited BOOLEAN NOT NULL,
    applied BIGINT,
    PRIMARY KEY (proposal_id, item_id)
);

-- Which file an item was imported from, and the version that this made.
CREATE TABLE sources (
    project_id BIGINT NOT NULL REFERENCES projects (id),
    path TEXT NOT NULL,
    item_id BIGINT NOT NULL,
    version BIGINT NOT NULL,
    origin TEXT NOT NULL,
    title TEXT NOT NULL,
    PRIMARY KEY (project_id, path, item_id)
);

-- `privileged` when it may be read with the hub's credentials. `trouble` is why the last reading failed.
CREATE TABLE connections (
    item_id BIGINT PRIMARY KEY REFERENCES items (id),
    privileged BOOLEAN NOT NULL,
    trouble TEXT,
    refresh_at BIGINT
);
CREATE INDEX connections_refresh ON connections (refresh_at) WHERE refresh_at IS NOT NULL;

-- The pieces that search finds. `stems` is what the full-text index reads.
CREATE TABLE fragments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id BIGINT NOT NULL REFERENCES projects (id),
    item_id BIGINT NOT NULL REFERENCES items (id),
    embedded BOOLEAN NOT NULL DEFAULT FALSE,
    digest TEXT NOT NULL,
    section TEXT NOT NULL,
    text TEXT NOT NULL,
    stems TEXT NOT NULL
);
CREATE INDEX fragments_item ON fragments (item_id);
CREATE INDEX fragments_project ON fragments (id, project_id);
CREATE INDEX fragments_unembedded ON fragments (project_id, id) WHERE NOT embedded;

-- A signed byte for each dimension, in base64.
CREATE TABLE vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id BIGINT NOT NULL REFERENCES projects (id),
    fragment_id BIGINT NOT NULL UNIQUE REFERENCES fragments (id) ON DELETE CASCADE,
    vector TEXT NOT NULL
);
CREATE INDEX vectors_project ON vectors (project_id, id);

-- What a person has asked of the knowledge base that needs the network or the embedding model.
CREATE TABLE chores (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id BIGINT NOT NULL REFERENCES chats (id),
    project_id BIGINT NOT NULL REFERENCES projects (id),
    work TEXT NOT NULL,
    message_id BIGINT,
    tries BIGINT NOT NULL DEFAULT 0
);

-- Null is the person's own project.
ALTER TABLE chats ADD COLUMN project_id BIGINT REFERENCES projects (id);
ALTER TABLE tasks ADD COLUMN project_id BIGINT REFERENCES projects (id);
-- An agent with a project is an editor's, connected over MCP.
ALTER TABLE agents ADD COLUMN project_id BIGINT REFERENCES projects (id);
ALTER TABLE agents ADD COLUMN may_edit BOOLEAN NOT NULL DEFAULT FALSE;
