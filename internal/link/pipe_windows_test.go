package link

import (
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/mcptend/mcptend/internal/winsys"
)

func TestPipeAdmitsOnlyItsOwner(t *testing.T) {
	handle, err := winsys.OpenPipe(serve(t, "", Handler{}), windows.GENERIC_READ|windows.GENERIC_WRITE, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer windows.Close(handle)
	descriptor, err := windows.GetSecurityInfo(handle, windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		t.Fatal(err)
	}
	var rule *windows.ACCESS_ALLOWED_ACE
	rules, _, err := descriptor.DACL()
	if err != nil || rules == nil || rules.AceCount != 1 || windows.GetAce(rules, 0, &rule) != nil {
		t.Fatalf("want one rule, got %v (%v)", descriptor, err)
	}
	user, _ := winsys.User()
	if admitted := (*windows.SID)(unsafe.Pointer(&rule.SidStart)); !admitted.Equals(user) || !winsys.IsOurs(descriptor) {
		t.Errorf("want only %v, got %v", user, descriptor)
	}
}
