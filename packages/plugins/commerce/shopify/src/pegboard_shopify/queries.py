"""GraphQL documents. Values reach them only as variables.

Page sizes keep each one under Shopify's limit of 1,000 cost points.
"""

_ORDER_SUMMARY = """
fragment Summary on Order {
  id name createdAt cancelledAt displayFinancialStatus displayFulfillmentStatus
  currentTotalPriceSet { shopMoney { amount currencyCode } }
}"""

PRODUCTS = """
query Products($search: String, $first: Int!, $after: String) {
  shop { currencyCode }
  products(query: $search, first: $first, after: $after, sortKey: TITLE) {
    nodes {
      id title vendor variantsCount { count }
      variants(first: 10) {
        nodes { id title sku price inventoryQuantity inventoryItem { tracked } }
      }
    }
    pageInfo { hasNextPage endCursor }
  }
}"""

FIND_VARIANT = """
query FindVariant($search: String!) {
  productVariants(query: $search, first: 100) {
    nodes { id sku displayName inventoryItem { id tracked } }
    pageInfo { hasNextPage }
  }
}"""

STOCK = """
query Stock($id: ID!) {
  inventoryItem(id: $id) {
    inventoryLevels(first: 200) {
      nodes { location { id name } quantities(names: ["available"]) { quantity } }
    }
  }
}"""

SET_STOCK = """
mutation SetStock($input: InventorySetQuantitiesInput!, $key: String!) {
  result: inventorySetQuantities(input: $input) @idempotent(key: $key) {
    userErrors { code message }
  }
}"""

ORDERS = (
    """
query Orders($search: String, $first: Int!, $after: String) {
  orders(query: $search, first: $first, after: $after, sortKey: CREATED_AT, reverse: true) {
    nodes { ...Summary }
    pageInfo { hasNextPage endCursor }
  }
}"""
    + _ORDER_SUMMARY
)

FIND_ORDER = """
query FindOrder($search: String!) {
  orders(query: $search, first: 100) {
    nodes { id name }
    pageInfo { hasNextPage }
  }
}"""

ORDER = (
    """
query Order($id: ID!, $first: Int!, $after: String, $customer: Boolean!) {
  order(id: $id) {
    ...Summary
    note
    email @include(if: $customer)
    shippingAddress @include(if: $customer) { formatted(withName: true) }
    lineItems(first: $first, after: $after) {
      nodes {
        name sku currentQuantity unfulfilledQuantity
        originalUnitPriceSet { shopMoney { amount } }
      }
      pageInfo { hasNextPage endCursor }
    }
    fulfillments(first: 50) { id status trackingInfo { company number url } }
  }
}"""
    + _ORDER_SUMMARY
)

TO_FULFIL = """
query ToFulfil($id: ID!) {
  order(id: $id) {
    name
    fulfillmentOrders(first: 100) {
      nodes { id status assignedLocation { name } supportedActions { action } }
    }
  }
}"""

FULFIL = """
mutation Fulfil($input: FulfillmentInput!) {
  result: fulfillmentCreate(fulfillment: $input) {
    fulfillment { id status trackingInfo { company number url } }
    userErrors { message }
  }
}"""
