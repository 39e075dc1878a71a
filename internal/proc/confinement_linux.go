package proc

import (
	"fmt"
	"os"
	"regexp"
)

// Confinement differs between two processes of one user that may not do the
// same things, as when one is in a sandbox.
func Confinement() string {
	limits := regexp.MustCompile(`(?m)^(Uid|Gid|Groups|CapEff|NoNewPrivs|Seccomp):.*`).FindAll(procFile(os.Getpid(), "status"), -1)
	text := fmt.Sprintf("%s %s", Scope(), limits)
	for _, link := range []string{"ns/mnt", "ns/net", "ns/user", "root"} {
		target, _ := os.Readlink("/proc/self/" + link)
		text += " " + target
	}
	return text
}
