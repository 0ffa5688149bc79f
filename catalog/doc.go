// Package catalog says what exists and what wins. It turns the documents on disk into immutable
// snapshots, and starts nothing.
//
// Start at [Store.Snapshot]. A file's prefix names its subject:
//
//	store       the entry point, its caches and the lock that writers take
//	roots       the folders that are searched, and their scanning
//	definition  parses one subagent document
//	subagents   ranks definitions, and lists, edits and switches them
//	shelf       the global and project levels that skills and servers share
//	skills      skill documents and folders
//	servers     MCP server files, their approval and their connections
//	legacy      copies subagents from the older registry, once
//	tracker     tells what changed between two looks at the disk
package catalog
