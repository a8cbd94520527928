// Writes the API's TypeScript types from the OpenAPI document that the server binary prints.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";

const binary = process.env.ATRIUM_BIN ?? "../bin/atrium";
const document = execFileSync(binary, ["openapi"], { encoding: "utf8", maxBuffer: Infinity });

// A field with a default may be left out of a request, so it must stay optional.
const types = await openapiTS(document, { defaultNonNullable: false });
writeFileSync("src/api/schema.d.ts", astToString(types));
