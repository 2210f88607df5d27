# A title above the document
openapi: 3.1.0
info: {title: Shop}
servers:
  - url: https://{stage}.shop.test/v1/
    variables: {stage: {default: api}}
security:
  - key: []
  - bearer: []
x-paged: &paged
  in: query
  required: true
paths:
  /orders:
    parameters:
      - {<<: *paged, name: country, schema: {enum: [de]}}
    get:
      parameters:
        - {<<: *paged, name: country, example: no}
        - {<<: *paged, name: tag, schema: {type: array, default: [a b, c]}}
        - {<<: *paged, name: ids, explode: false, examples: {few: {value: [1, 2]}}}
        - {name: page, in: query, example: 3}
    post:
      requestBody:
        $ref: '#/components/requestBodies/an~1order'
  /orders/{id}:
    get: {}
    delete: {}
  /logout: {get: {}}
  /items/{id}/files/{uuid}:
    get:
      security: []
      parameters:
        - {name: id, in: path, required: true, schema: {$ref: 'https://shop.test/other.yaml#/Id'}}
        - {$ref: '#/components/parameters/circle'}
components:
  securitySchemes:
    key: {type: apiKey, in: query, name: api-key}
    bearer: {type: http, scheme: bearer}
  parameters:
    circle: {$ref: '#/components/parameters/circle'}
  requestBodies:
    an/order:
      content:
        text/plain: {}
        application/json:
          schema: {$ref: '#/components/schemas/Order'}
  schemas:
    Order:
      allOf:
        - properties:
            id: {type: integer, readOnly: true, example: 1}
            $ref: {type: string, default: "${x}"}
        - required: [count, parts]
          properties:
            count: {type: [integer, "null"]}
            price: {example: 19.90}
            note: {type: string}
            parts: {type: array, items: {$ref: '#/components/schemas/Order'}}
