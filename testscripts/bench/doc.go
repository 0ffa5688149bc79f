// Package bench measures the built subagentd binary from outside, as a host sees it.
// docs/performance.md explains each measurement.
package bench
