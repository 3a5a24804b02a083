package trial

// A queue starts tasks in order, several at a time. Tasks that share an ask run one after the other,
// so that what one of them finds of it is known to the next, in a replay just as in the first run.
type queue struct {
	hasRoom func(asks int) bool
	limit   int

	ended       chan int // the number of asks of each task that ends
	tasks, asks int      // that have not ended
	last        map[*Ask]chan struct{}
}

func (d *activeWork) newQueue() *queue {
	return &queue{hasRoom: d.hasRoom, limit: d.workers(), ended: make(chan int, d.workers()), last: map[*Ask]chan struct{}{}}
}

// start waits for room, and starts a task. Near a cap there is room for only one.
func (q *queue) start(asks []*Ask, task func()) {
	for q.tasks == q.limit || q.tasks > 0 && !q.hasRoom(q.asks+len(asks)) {
		q.waitForOne()
	}
	done := make(chan struct{})
	var before []chan struct{}
	for _, ask := range asks {
		if last := q.last[ask]; last != nil && last != done {
			before = append(before, last)
		}
		q.last[ask] = done
	}
	q.tasks, q.asks = q.tasks+1, q.asks+len(asks)
	go func() {
		for _, earlier := range before {
			<-earlier
		}
		task()
		close(done)
		q.ended <- len(asks)
	}()
}

func (q *queue) waitForOne() { q.tasks, q.asks = q.tasks-1, q.asks-<-q.ended }

// wait returns once every task has ended.
func (q *queue) wait() {
	for q.tasks > 0 {
		q.waitForOne()
	}
}
