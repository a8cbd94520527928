-- +goose Up
-- An agent with no row here, such as a new assistant, has the default profile.
CREATE TABLE profiles (
    id           TEXT PRIMARY KEY REFERENCES principals (id),
    description  TEXT NOT NULL,
    instructions TEXT NOT NULL,
    model_policy TEXT NOT NULL,
    budget       TEXT NOT NULL,
    mcp_tools    TEXT NOT NULL,
    -- These two are a specialist's: null and '' for any other agent.
    requests     TEXT NOT NULL,
    archive_id   TEXT NOT NULL
);
