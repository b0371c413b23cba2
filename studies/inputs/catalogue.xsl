<?xml version="1.0"?>
<!-- XML to HTML, as SPEC's xalancbmk does: a catalogue of the types in shared-mime-info's database. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
    xmlns:m="http://www.freedesktop.org/standards/shared-mime-info" exclude-result-prefixes="m">
  <xsl:output method="html" encoding="UTF-8"/>
  <xsl:key name="children" match="m:mime-type" use="m:sub-class-of/@type"/>

  <xsl:template match="/m:mime-info">
    <html>
      <body>
        <xsl:apply-templates select="m:mime-type">
          <xsl:sort select="@type"/>
        </xsl:apply-templates>
      </body>
    </html>
  </xsl:template>

  <xsl:template match="m:mime-type">
    <h2 id="{translate(@type, '/+', '--')}"><xsl:value-of select="@type"/></h2>
    <table><xsl:apply-templates select="m:comment"/></table>
    <ul>
      <xsl:apply-templates select="m:glob | m:magic/m:match"/>
      <xsl:for-each select="key('children', @type)">
        <li><a href="#{translate(@type, '/+', '--')}"><xsl:value-of select="m:comment"/></a></li>
      </xsl:for-each>
    </ul>
  </xsl:template>

  <xsl:template match="m:comment">
    <tr>
      <th><xsl:value-of select="@xml:lang"/></th>
      <td><xsl:value-of select="normalize-space()"/></td>
    </tr>
  </xsl:template>

  <xsl:template match="m:glob">
    <li><code><xsl:value-of select="@pattern"/></code></li>
  </xsl:template>

  <xsl:template match="m:match">
    <li>
      <xsl:value-of select="concat(@type, ' ', @value, ' at ', @offset)"/>
      <xsl:if test="m:match">
        <ul><xsl:apply-templates select="m:match"/></ul>
      </xsl:if>
    </li>
  </xsl:template>
</xsl:stylesheet>
