package store

import (
	"os"
	"testing"
)

func TestOnlyAWholeApprovalOfThisFormatCounts(t *testing.T) {
	s := Store(t.TempDir())
	must(t, s.Approve("aa", "name", "file"))
	if !s.Approved("aa") || s.Approved("bb") || Store("").Approved("aa") || Store("").Approve("aa", "", "") == nil {
		t.Error("an approval holds for its own digest and store, and no other")
	}
	for _, text := range []string{"", `{"format":1`, `{"format":2}`} {
		must(t, os.WriteFile(s.path(approvalsFolder, "aa.json"), []byte(text), privateFile))
		if s.Approved("aa") {
			t.Errorf("%q counts", text)
		}
	}
}
