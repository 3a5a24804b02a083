package cli

import (
	"os"
	"runtime/debug"

	"github.com/thinkyeval/thinkyeval/internal/evaluate"
	"github.com/thinkyeval/thinkyeval/internal/workspace"
)

// spareMemory trades some processor time for memory in a large workspace. Its
// asks stay live throughout, and by default Go would let garbage grow to their size again.
func spareMemory(ws *workspace.Workspace) {
	const garbagePercent = 25
	asks := 0
	for _, k := range ws.Kinds {
		asks += len(k.Asks)
	}
	if asks >= evaluate.ManyAsks && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(garbagePercent)
	}
}
