// Package winsys holds what several packages need of Windows: jobs, named pipes
// and access rules that admit only the user.
package winsys
