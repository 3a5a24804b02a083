kind: interface
guide: >-
  An interface is a web page that the workspace serves, such as a dashboard.
  It is made of widgets: charts, gauges and tiles.
  Each widget has its own data query, separate from any saved warm query.
shares: [interfaceLookup]
secret_fields: [embedToken]
context: {interfaceLookup: pump-overview}

tools:
  - name: interface_read_page
    title: Read a page
    model_description: >-
      Reads a page's layout and widgets.
      Use it to describe what the page or dashboard shows, where a widget gets its data, how often it refreshes, or who can view it.
      Do not use it to add or change anything.
      Returns the widgets, their sources, the URL and whether it is published.
    input_schema:
      type: object
      properties:
        interfaceLookup: {type: string}
      required: [interfaceLookup]
    output_schema:
      type: object
      properties:
        url: {type: string}
        published: {type: boolean}
        viewers: {type: string}
        refreshSeconds: {type: integer}
        widgets:
          type: array
          items:
            type: object
            properties:
              widgetName: {type: string}
              type: {enum: [chart, gauge, tile]}
              source: {type: string}
      required: [url, widgets]
    effect: read
    load: open-panel

  - name: interface_draft_query
    title: Draft a widget's query
    model_description: >-
      Drafts the query that feeds a widget on a page.
      Use it to add a chart, gauge or tile, to bind one to other data, or to change what it plots or displays.
      Do not use it for a saved warm query, or for colours and fonts.
      Returns a draft for the person to accept.
    input_schema:
      type: object
      properties:
        interfaceLookup: {type: string}
        request: {type: string, description: What the widget should display.}
        widgetName: {type: string}
      required: [interfaceLookup, request]
    effect: propose
    load: open-panel
