package proc

import (
	"fmt"
	"os"
)

func resident(pid int) int64 {
	var size, pages int64
	_, _ = fmt.Sscan(procFile(pid, "statm"), &size, &pages) // one that has gone has none
	return pages * int64(os.Getpagesize())
}
