// Package winsys holds what several packages need of Windows: named pipes and
// access rules that admit only the user.
package winsys
