// Package faults tells seeded stories to the real binary while its model, its child processes and its disk
// fail, and while it is killed. testscripts/README.md lists the faults and what must hold under them.
package faults
