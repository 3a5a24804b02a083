kind: database
guide: >-
  A database holds a workspace's long-lived records, such as work orders.
  Records are JSON documents kept in containers.
  Each container has a fixed partition key and an optional retention period.
shares: [databaseLookup]
secret_fields: [connectionString, primaryKey]
context: {databaseLookup: plant-records}

tools:
  - name: database_read_containers
    title: List containers
    model_description: >-
      Lists the containers in a database.
      Use it to see which containers exist, how big they are, or how they are partitioned.
      Do not use it to create one.
      Returns each container's partition key, retention, size and document count.
    input_schema:
      type: object
      properties:
        databaseLookup: {type: string}
        cursor: {type: string}
      required: [databaseLookup]
    output_schema:
      type: object
      properties:
        containers:
          type: array
          items:
            type: object
            properties:
              containerName: {type: string}
              partitionKey: {type: string}
              retentionDays: {type: integer}
              documents: {type: integer}
              sizeMB: {type: number}
        nextCursor: {type: string}
      required: [containers]
    effect: read
    load: open-panel

  - name: database_propose_container
    title: Propose a container
    model_description: >-
      Proposes a new container in a database.
      Use it to create, add or set up a container, or when the person needs somewhere to store new records.
      Do not use it to list, rename or delete existing ones.
      Returns a proposal for the person to accept.
    input_schema:
      type: object
      properties:
        databaseLookup: {type: string}
        containerName: {type: string}
        partitionKey: {type: string}
        retentionDays: {type: integer, minimum: 1}
      required: [databaseLookup, containerName]
    effect: propose
    load: open-panel
