// Package protocol defines what travels between a host and subagentd: the
// wire types, the method table, the error codes and the line framing.
//
// In a type that is decoded, a field whose tag lacks omitempty and omitzero is
// required.
package protocol

// Version rises only when the wire changes in a way that hosts must know of.
const Version = 1
