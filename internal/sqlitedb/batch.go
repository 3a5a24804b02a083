package sqlitedb

import "time"

// A Batcher stores rows as they land without a transaction for each: whatever
// arrives during one write goes into the next.
type Batcher[T any] struct {
	queue   chan T
	closing chan struct{}
	done    chan struct{}
	err     error
}

const (
	batchRoom = 1024                  // rows that may wait; more than that slows the senders, and so bounds memory
	batchRest = 25 * time.Millisecond // between writes, so that each has more rows
)

// NewBatcher starts a Batcher. After write has failed it calls failed once, and drops what follows.
func NewBatcher[T any](write func([]T) error, failed func(error)) *Batcher[T] {
	b := &Batcher[T]{queue: make(chan T, batchRoom), closing: make(chan struct{}), done: make(chan struct{})}
	go func() {
		defer close(b.done)
		for first := range b.queue {
			rows := append(make([]T, 0, len(b.queue)+1), first)
			for range len(b.queue) {
				rows = append(rows, <-b.queue)
			}
			if b.err != nil {
				continue
			}
			if b.err = write(rows); b.err != nil {
				failed(b.err)
			}
			if len(b.queue) < batchRoom/2 {
				select {
				case <-time.After(batchRest):
				case <-b.closing:
				}
			}
		}
	}()
	return b
}

// Add queues a row.
func (b *Batcher[T]) Add(row T) { b.queue <- row }

// Close writes what is left, and returns the error of any write.
func (b *Batcher[T]) Close() error {
	close(b.queue)
	close(b.closing)
	<-b.done
	return b.err
}
