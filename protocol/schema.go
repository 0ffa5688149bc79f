package protocol

import _ "embed"

//go:generate go run ./internal/generate

// Schema is the OpenRPC document of this package's types. It is made ahead of time,
// because its descriptions come from doc comments, which a binary doesn't have.
//
//go:embed openrpc.json
var Schema string
