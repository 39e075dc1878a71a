package winsys

import (
	"fmt"
	"sync"

	"golang.org/x/sys/windows"
)

// User returns the account that this process runs as.
var User = sync.OnceValues(func() (*windows.SID, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, fmt.Errorf("finding the current user: %w", err)
	}
	return user.User.Sid, nil
})

// OwnerOnly returns a descriptor that gives the user everything, here and in
// whatever inherits it, and nobody else anything.
func OwnerOnly() (*windows.SECURITY_DESCRIPTOR, error) {
	user, err := User()
	if err != nil {
		return nil, err
	}
	return windows.SecurityDescriptorFromString(fmt.Sprintf("O:%[1]sD:P(A;OICI;FA;;;%[1]s)", user))
}

// IsOurs reports whether the user owns what a descriptor describes. What an
// elevated process makes belongs to the administrators, who can reach it anyway.
func IsOurs(descriptor *windows.SECURITY_DESCRIPTOR) bool {
	user, err := User()
	if err != nil {
		return false
	}
	owner, _, err := descriptor.Owner()
	return err == nil && owner != nil && (owner.Equals(user) || owner.IsWellKnown(windows.WinBuiltinAdministratorsSid))
}
