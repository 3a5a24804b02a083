# What outlives a pod: the shards until they are merged, the night's ledger, its withdrawals and its reports.
# Files are only copied here. No database is written on it, so a network file system will do.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: thinkyeval-state
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 10Gi
