package link

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// spareAddress is in a private folder of /tmp, since TMPDIR is long on macOS.
func spareAddress(id string) (string, error) {
	folder, err := os.MkdirTemp("/tmp", sparePrefix)
	return filepath.Join(folder, id), err
}

func peerUser(fd int) (int, error) {
	peer, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(peer.Uid), nil
}
