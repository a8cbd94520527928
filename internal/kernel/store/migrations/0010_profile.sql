-- +goose Up
-- An agent with no row here, such as a new assistant, has the default profile.
CREATE TABLE profiles (
    id           TEXT PRIMARY KEY REFERENCES principals (id),
    description  TEXT NOT NULL,
    instructions TEXT NOT NULL,
    model_policy TEXT NOT NULL,
    budget       TEXT NOT NULL
);
