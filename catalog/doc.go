// Package catalog says what exists and what wins. It turns the documents on disk into immutable
// snapshots, and starts nothing.
package catalog
